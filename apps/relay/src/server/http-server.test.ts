import { connect } from 'node:net'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { arrivalTimeouts, listen } from './http-server.ts'

async function start(timeouts = {}) {
  const server = await listen({ host: '127.0.0.1', port: 0 }, { ...arrivalTimeouts, ...timeouts })
  onTestFinished(() => server.close(0))
  const held = []
  server.serve((request, response) => request.resume().on('end', () => held.push(response)))
  const send = (raw) => {
    const socket = connect(server.port, '127.0.0.1')
    socket.write(raw)
    return text(socket)
  }
  return { server, held, send }
}

const poll = 'GET / HTTP/1.1\r\nHost: a\r\n\r\n'

test('a request that stalls is cut off, and a poll that began before it lives on', async () => {
  const { server, held, send } = await start({
    headersTimeout: 400,
    requestTimeout: 500,
    connectionsCheckingInterval: 20,
  })
  const polled = send(poll)
  await expect.poll(() => held.length).toBe(1)

  const stalled = ['POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{', 'GET / HTTP/1.1\r\nHo'].map(send)
  for (const reply of await Promise.all(stalled)) expect(reply).toContain('408')
  held[0].end('answered')
  await server.close(60_000)
  expect(await polled).toContain('answered')
})

test('closing waits for a request under way, but only for its grace', async () => {
  const { server, held, send } = await start()
  const replies = Promise.all([send(poll), send(poll)])
  await expect.poll(() => held.length).toBe(2)
  const closed = server.close(200)
  held[0].end('answered')
  await closed
  expect((await replies).map((reply) => reply.includes('answered')).sort()).toEqual([false, true])
})

test("a connection's pipelined requests are served one at a time, and too many close it", async () => {
  const { server, held, send } = await start()
  const replies = send(poll.repeat(3))
  for (const count of [1, 2, 3]) {
    await expect.poll(() => held.length).toBe(count)
    held[count - 1].end(`reply ${count}`)
  }
  expect(await send(poll.repeat(100)).catch(() => '')).toBe('')
  expect(held.length).toBeLessThan(5)
  await server.close(0)
  expect((await replies).match(/reply \d/g)).toEqual(['reply 1', 'reply 2', 'reply 3'])
})
