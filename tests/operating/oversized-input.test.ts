import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { connect } from 'node:net'
import { limits } from '@beckon/contract'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { runCli, variablesFor } from '../support/cli.ts'
import { png } from '../support/images.ts'
import { cliProgram, launchRelay } from '../support/relay-process.ts'

const scene = {}

beforeAll(async () => {
  scene.relay = await launchRelay({ env: { NODE_OPTIONS: '--max-old-space-size=96' } })
  scene.ada = await scene.relay.addUser('ada')
})

afterAll(() => scene.relay.remove())

async function expectStillServing() {
  expect((await scene.ada.agent.post('/questions', { message: 'Still there?' })).status).toBe(201)
  expect(scene.relay.output).not.toContain('request failed')
}

/** Sends a chunked request by hand, for as long as the relay has not replied, and gives the reply's text. */
async function sendChunks(path, chunks, { finish = true } = {}) {
  const socket = connect(scene.relay.port, '127.0.0.1')
    .setNoDelay()
    .setEncoding('utf8')
    .on('error', () => {})
  let reply = ''
  socket.on('data', (text) => (reply += text))
  const write = (data) => new Promise((resolve) => socket.write(data, resolve))
  await write(
    `POST /api/v1${path} HTTP/1.1\r\nhost: relay\r\ntransfer-encoding: chunked\r\nauthorization: Bearer ${scene.ada.agent.token}\r\n\r\n`,
  )
  for (const chunk of chunks) {
    if (reply) break
    await write(Buffer.concat([Buffer.from(`${chunk.length.toString(16)}\r\n`), chunk, Buffer.from('\r\n')]))
    await new Promise(setImmediate)
  }
  if (finish) {
    socket.write('0\r\n\r\n')
    await expect.poll(() => reply).toMatch(/}$/)
  }
  await once(socket.destroy(), 'close').catch(() => {})
  return reply
}

test('with a 96 MB heap, ten times each limit is refused with the limit named', async () => {
  const { ada } = scene
  const { id } = (await ada.agent.post('/questions', { message: 'Open' })).body
  const ask = (body) => ada.agent.post('/questions', Buffer.isBuffer(body) ? body : { message: 'Big', ...body })
  const tenTimes = (limit, item) => Array(limit * 10).fill(item)
  const cases = [
    [() => ask({ message: 'a'.repeat(limits.message * 10) }), '1,000,000'],
    [() => ask({ options: tenTimes(limits.options, { label: 'a' }) }), '50'],
    [() => ask({ options: [{ label: 'a'.repeat(limits.option * 10) }] }), '10,000'],
    [() => ask({ attachments: tenTimes(limits.images, 'id') }), '10'],
    [() => ada.post(`/questions/${id}/answer`, { text: 'a'.repeat(limits.answerText * 10) }), '200,000'],
    [() => ask(Buffer.from(`{"options":[${'{},'.repeat(7_000_000)}{}]}`)), 'JSON values'],
    [() => ask(Buffer.alloc(20_000_000, '[')), 'JSON values'],
    [() => ask({ ['k'.repeat(20_000)]: 1 }), 'key longer'],
  ]
  for (const [send, limit] of cases) {
    expect((await send()).body.error).toEqual({ code: 'limit_exceeded', message: expect.stringContaining(limit) })
  }
  await expectStillServing()
})

test('a chunked body of ten times the limit is refused before it has all been sent', async () => {
  const mebibyte = png({ bytes: 2 ** 20 })
  const tenTimes = (bytes) => Array((bytes / 2 ** 20) * 10).fill(mebibyte)
  expect(await sendChunks('/attachments', tenTimes(limits.imageBytes))).toMatch(/^HTTP\/1.1 413[\s\S]*10 MiB/)
  expect(await sendChunks('/questions', tenTimes(limits.questionBodyBytes))).toMatch(/^HTTP\/1.1 413/)
  await expectStillServing()
})

test('a body that comes a byte at a time is read whole, and one that is cut off stores nothing', async () => {
  const bytes = (message) => [...Buffer.from(JSON.stringify({ message }))].map((byte) => Buffer.of(byte))
  expect(await sendChunks('/questions', bytes('慢 🚩 "[,'))).toContain(JSON.stringify('慢 🚩 "[,'))
  await sendChunks('/questions', bytes('Cut off'), { finish: false })
  await expectStillServing()
  expect(JSON.stringify((await scene.ada.get('/questions')).body)).not.toContain('Cut off')
})

test('brackets, commas and escaped quotes inside a long text do not count as values', async () => {
  const message = '[{\\",'.repeat(limits.bodyValues)
  expect((await scene.ada.agent.post('/questions', { message })).body.message).toBe(message)
})

test('too much on stdin is a usage error that names the limit', async () => {
  const input = Buffer.alloc(limits.questionBodyBytes + 1, 'a')
  expect(await runCli(['notify'], { env: variablesFor(scene.relay, scene.ada), input })).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('1,000,000 characters. Nothing was sent.'),
  })
})

test('the shim refuses an oversized line, and goes on serving', async () => {
  const child = spawn(process.execPath, [cliProgram, 'mcp'], { env: variablesFor(scene.relay, scene.ada) })
  onTestFinished(() => void child.kill('SIGKILL'))
  let output = ''
  child.stdout.on('data', (text) => (output += text))
  const mebibyte = Buffer.alloc(2 ** 20, 'a')
  child.stdin.write('{"method":"tools/call","params":{"name":"notify_user","arguments":{"message":"')
  for (let count = 0; count < 161; count++) child.stdin.write(mebibyte)
  child.stdin.write('"}},"jsonrpc":"2.0","id":1}\n{"jsonrpc":"2.0","id":2,"method":"ping"}\n')

  await expect.poll(() => output.split('\n')).toHaveLength(3)
  expect(output.split('\n', 2).map((line) => JSON.parse(line))).toMatchObject([
    { id: 1, error: { message: expect.stringContaining('160 MiB') } },
    { id: 2, result: {} },
  ])
})

test('with that heap, forty reads at once of the largest message are each served or refused', async () => {
  const { agent } = await scene.relay.addUser('reader')
  const { id } = (await agent.post('/questions', { message: '🚩'.repeat(limits.message) })).body
  const replies = await Promise.all(Array.from({ length: 40 }, () => agent.get(`/questions/${id}`)))
  expect(replies.filter(({ status }) => status !== 200 && status !== 429)).toEqual([])
  await expectStillServing()
})
