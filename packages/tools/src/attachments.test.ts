import { expect, test, vi } from 'vitest'
import { sendLate, uploadAll } from './attachments.ts'

test('a file that ran out of time follows in an update, and one that was refused does not', async () => {
  const deadline = new AbortController()
  const calls = []
  const client = {
    async upload(_bytes, { signal }, { name }) {
      if (name === 'refused') throw new Error('too large')
      deadline.abort()
      signal?.throwIfAborted()
      return { id: name }
    },
    call: async (route, { body }) => calls.push([route, body]),
  }
  const uploads = ['refused', 'slow'].map((name) => ({ source: name, bytes: Uint8Array.of(1), file: { name } }))
  const { late, warnings } = await uploadAll(client, { uploads, warnings: [] }, { signal: deadline.signal })
  expect(warnings).toEqual([expect.stringContaining('too large'), expect.stringContaining('follows in an update')])
  await sendLate({ client, run: { id: 'run' } }, late, 'question shop-1')
  expect(calls).toMatchObject([
    ['POST /updates', { attachments: ['slow'], message: expect.stringContaining('shop-1') }],
  ])
})

test.each([
  ['its update arrives', async () => {}, false],
  ['the relay cannot be told', () => Promise.reject(new Error('down')), true],
])(
  'a late file that fails again is reported, and is left to the host only if that fails: %s',
  async (_, reply, isNeeded) => {
    const client = { upload: () => Promise.reject(new Error('it stalled')), call: vi.fn(reply) }
    const decide = vi.fn()
    const late = [{ source: 'slow.png', bytes: Uint8Array.of(1) }]
    await sendLate({ client, run: { id: 'run' }, postAfterExit: () => decide }, late, 'question shop-1')
    expect(client.call.mock.calls[0]?.[1].body).toMatchObject({
      message: expect.stringMatching(/shop-1 did not arrive/),
      warnings: [expect.stringMatching(/slow\.png.*it stalled/)],
    })
    expect(decide.mock.calls).toEqual([[isNeeded]])
  },
)
