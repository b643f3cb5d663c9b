import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { tmpdir } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { png } from '../../tests/support/images.ts'
import { cliProgram } from '../../tests/support/relay-process.ts'

export const smallHeap = { NODE_OPTIONS: '--max-old-space-size=256' }

const MiB = 2 ** 20
const fill = (unit: string, length: number): string => unit.repeat(Math.floor(length / unit.length))
const prose = (length: number): string => fill('Keep the old sort order. ', length)
const times = (count: number, action) => Promise.all(Array.from({ length: Math.ceil(count) }, action))

function tally(outcomes: unknown[]): string {
  const count = (outcome) => outcomes.filter((other) => other === outcome).length
  return [...new Set(outcomes)].map((outcome) => `${count(outcome)} × ${outcome}`).join(', ')
}

/** Sends the parts of a body until there is a reply. With `length`, the body is left unfinished. */
function post(url: string, headers: object, parts: (string | Buffer)[], length?: number) {
  const declared = length ?? parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0)
  const types = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' }
  const sending = request(url, { method: 'POST', headers: { ...headers, ...types, 'content-length': declared } })
  const outcome = new Promise<string>((resolve) => {
    sending.on('error', () => resolve('cut off'))
    sending.on('response', async (reply) => {
      const text = (await reply.toArray().catch(() => [])).join('')
      resolve(/"isError":true/.test(text) ? 'refused' : String(reply.statusCode))
      sending.destroy()
    })
  })
  const written = Promise.all(parts.map((part) => new Promise((resolve) => sending.write(part, resolve))))
  if (!length) sending.end()
  return { outcome, settled: Promise.race([outcome, written.then(() => 'held')]), close: () => sending.destroy() }
}

const searchCase = (name: string, write: (halfLength: number) => string) => ({
  name,
  async prepare({ user, scale, hostile }) {
    const message = hostile ? write(50_000 * scale) : fill('Déjà prêt. ', 100_000 * scale)
    await user.agent.post('/questions', { message })
    return async () => String((await user.get('/history?search=zebra')).status)
  },
})

/** One `notify_user` call on `/mcp`, with 24 MB of `unit` in its list of images. An ordinary one has two PNGs. */
const mcpCase = (name: string, start: string, unit: string, end: string) => ({
  name,
  prepare({ relay, user, scale, hostile }) {
    const image = `data:image/png;base64,${png({ bytes: 9e6 * Math.min(scale, 1) }).toString('base64')}`
    const images = hostile ? start + fill(unit, 24e6) + end : [image, image.replace('/png', '/x-png')]
    const params = { name: 'notify_user', arguments: { message: 'Done', message_images: images } }
    const body = Buffer.from(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }))
    return () => post(`${relay.url}/mcp`, user.agent.headers, Array(Math.ceil(scale)).fill(body)).outcome
  },
})

/** Questions of 1 MB, as many as the quota lets in, and then what ends them all. Ordinary is one by one. */
const endingCase = (name: string, end) => ({
  name,
  async prepare({ user, scale, hostile }) {
    const ids = []
    const body = Buffer.from(
      JSON.stringify({
        message: prose(1e6),
        call: { id: 'call', waitSeconds: 600 },
        run: { id: user.id, aliveSeconds: 600 },
      }),
    )
    while (ids.length < 20 * scale) ids.push((await user.agent.post('/questions', body)).body.id)
    return async () => {
      if (hostile) return String((await end(user)).status)
      for (const id of ids) await user.agent.post(`/questions/${id}/withdraw`)
      return ''
    }
  },
})

/** `prepare` gives the action to measure: the hostile one, or an ordinary one of its size. Where the hostile one is
 * many `requests`, the ordinary one is sent once and counted as many times. */
export const relayCases = [
  searchCase('Search in 100,000 stacked marks', (half) => `a${'\u0301'.repeat(half - 1)}${'\u0316'.repeat(half)}`),
  searchCase('Search in 100,000 signs that each stand for 18 letters', (half) => '\ufdfa'.repeat(2 * half)),
  mcpCase('`/mcp`: a 24 MB list in a string', '[', '{},', '{}]'),
  mcpCase('`/mcp`: 24 MB of percent escapes', 'data:,', '%41', ''),
  endingCase('End a run with 20 questions of 1 MB', (user) => user.agent.post(`/runs/${user.id}/end`)),
  endingCase('Revoke a token with as many', async (user) =>
    user.delete(`/tokens/${(await user.get('/tokens')).body.items[0].id}`),
  ),
  {
    name: '40 bodies that pause at 23 MiB',
    requests: 40,
    prepare({ relay, user, scale, hostile }) {
      const start = Buffer.from('{"message":"Padded"}'.padEnd(23 * MiB))
      const send = (length?) => post(`${relay.url}/api/v1/questions`, user.agent.headers, [start], length)
      return async () => {
        if (!hostile) return send().outcome
        const bodies = Array.from({ length: 40 * scale }, () => send(24 * MiB))
        const outcomes = await Promise.all(bodies.map((body) => body.settled))
        for (const body of bodies) body.close()
        return tally(outcomes.map((outcome) => (outcome === 'held' ? outcome : 'refused')))
      }
    },
  },
  {
    name: '40 reads at once of a 4 MB question',
    waitTarget: 250,
    requests: 40,
    async prepare({ user, scale, hostile }) {
      const { id } = (await user.agent.post('/questions', { message: '🚩'.repeat(1e6) })).body
      const read = () => user.agent.get(`/questions/${id}`).then(({ status }) => status)
      return async () => tally(await times(hostile ? 40 * scale : 1, read))
    },
  },
  {
    name: '4 kB of `*a* **` to 100 channels',
    async prepare({ user, scale, hostile }) {
      let due = 100
      const service = createServer((incoming, reply) => {
        incoming.resume().on('end', () => reply.end('ok', () => --due === 0 && service.close()))
      }).listen(0, '127.0.0.1')
      await once(service, 'listening')
      for (let count = 0; count < due; count++) {
        const url = `http://127.0.0.1:${service.address().port}/${count}`
        await user.post('/channels', { kind: 'webhook', format: 'slack', url })
      }
      return async () => {
        await user.agent.post('/questions', { message: hostile ? fill('*a* **', 4e3 * scale) : prose(4e3 * scale) })
        for (let waited = 0; due > 0 && waited < 60_000; waited += 20) await sleep(20)
        return `${100 - due} sent`
      }
    },
  },
]

/** Writes a line of that length for as long as it is read. `observe` is called with the process's id as it goes. */
async function feed(args: string[], megabytes: number, end: string, observe: (pid: number) => void) {
  const env = { ...smallHeap, HOME: tmpdir(), BECKON_URL: 'http://127.0.0.1:9', BECKON_TOKEN: 'unused' }
  const child = spawn(process.execPath, [cliProgram, ...args], { env, stdio: ['pipe', 'pipe', 'ignore'] })
  const exited = once(child, 'exit').then(([status, signal]) => `exit ${status ?? signal}`)
  const replied = once(child.stdout, 'data').then(([line]) => `error ${JSON.parse(line).error.code}`)
  const write = (data) => new Promise((resolve) => child.stdin.write(data, resolve))
  child.stdin.on('error', () => {})
  const megabyte = Buffer.alloc(1e6, 'a')
  for (let count = 0; count < megabytes && !(await write(megabyte)); count++) observe(child.pid)
  await write(end)
  const outcome = await Promise.race([exited, replied])
  child.kill()
  return outcome
}

export const commandCases = [
  { name: '`beckon notify`: stdin', send: (megabytes, observe) => feed(['notify'], megabytes, '', observe) },
  { name: 'The shim: one line', send: (megabytes, observe) => feed(['mcp'], megabytes, '\n', observe) },
]
