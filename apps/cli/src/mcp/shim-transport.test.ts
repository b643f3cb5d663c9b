import { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { boundedLines } from './shim-transport.ts'

const params = { arguments: { id: 99, message: '长'.repeat(2_000), last: { id: 98 } } }

test.each([
  ['before its parameters', { jsonrpc: '2.0', id: 7, method: 'tools/call', params }, 7],
  ['after them', { method: 'tools/call', params, jsonrpc: '2.0', id: 0 }, 0],
  ['as text', { params, id: 'call-1', method: 'tools/call', jsonrpc: '2.0' }, 'call-1'],
  ['nowhere', { jsonrpc: '2.0', method: 'notifications/other', params }, undefined],
])('a long line with its id %s is dropped, and its neighbours pass', async (_, message, id) => {
  const input = Buffer.from(`first\n${JSON.stringify(message)}\r\n最后\n`)
  for (const size of [1, 700, input.length]) {
    const chunks = Array.from({ length: Math.ceil(input.length / size) }, (_, n) =>
      input.subarray(n * size, (n + 1) * size),
    )
    const dropped = []
    const passed = await text(Readable.from(chunks).pipe(boundedLines(5_000, (found) => dropped.push(found))))
    expect({ passed, dropped }).toEqual({ passed: 'first\n最后\n', dropped: [id] })
  }
})
