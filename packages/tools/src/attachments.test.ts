import { expect, test } from 'vitest'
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
