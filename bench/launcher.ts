import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs'
import { createServer, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { removeHome } from '../tests/support/home.ts'
import { playClaude } from '../tests/support/played-claude.ts'
import { cliProgram, launchRelay } from '../tests/support/relay-process.ts'
import { atMost, interleave, printTable, residentMiB, timed } from './support/figures.ts'

const rounds = 7
/** By then the first held request has been renewed, and Node has given back the memory that it needed only to start. */
const idleMs = 70_000

/** Stands between the launcher and the relay, and counts the requests that are open. */
async function startCounter(target: string) {
  const counter = { open: 0, url: '', close: () => server.close().closeAllConnections() }
  const server = createServer((incoming, outgoing) => {
    const { url, method, headers } = incoming
    const passed = request(target + url, { method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(Number(reply.statusCode), reply.headers)),
    )
    incoming.pipe(passed.on('error', () => outgoing.destroy()))
    counter.open++
    outgoing.on('close', () => {
      counter.open--
      if (!outgoing.writableEnded) passed.destroy()
    })
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  counter.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return counter
}

/** The client is a stand-in for `claude --bg` that runs the real hook, so the difference is what Beckon adds. */
export async function run(): Promise<void> {
  const relay = await launchRelay()
  const user = await relay.addUser('ada')
  await user.patch('/settings', { remoteMode: true })
  const counter = await startCounter(relay.url)
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'beckon-launcher-')))
  for (const folder of ['shop', '.claude']) mkdirSync(join(home, folder))
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'beckon hook claude-code' }] }] }
  writeFileSync(join(home, '.claude/settings.json'), JSON.stringify({ hooks }))
  playClaude(join(home, 'bin'))
  const login = { BECKON_URL: counter.url, BECKON_TOKEN: user.agent.token }
  const options = { cwd: join(home, 'shop'), env: { HOME: home, PATH: `${home}/bin:/usr/bin:/bin`, ...login } }
  const [launcher, bare] = [
    [cliProgram, 'launcher', 'serve', '--allow', '.'],
    ['-e', 'setInterval(() => {}, 1e6)'],
  ].map((args) => spawn(process.execPath, args, { ...options, stdio: 'ignore' }))
  try {
    await sleep(idleMs)
    const [machine] = (await user.get('/machines')).body.items
    if (!machine?.online) throw new Error('The launcher did not come online.')
    const task = { machineId: machine.id, folder: options.cwd, client: 'claude-code', prompt: 'Paint the shed' }
    const [memory, floor] = [launcher, bare].map(({ pid }) => residentMiB(Number(pid)))
    const held = counter.open

    async function sent(): Promise<void> {
      let launch = (await user.post('/launches', task)).body
      while (launch.state === 'requested')
        launch = (await sleep(20).then(() => user.get(`/launches/${launch.id}`))).body
      if (launch.state !== 'started') throw new Error(`The launch failed: ${JSON.stringify(launch)}`)
    }
    function alone(): Promise<unknown> {
      const client = execFile(join(home, 'bin/claude'), ['--bg'], options)
      client.stdin?.end(task.prompt)
      return once(client, 'exit')
    }
    const [launched, client] = await interleave([sent, alone], rounds, timed)
    printTable(
      ['The launcher', 'Beckon', 'Baseline', 'Compared', 'Target'],
      [
        ['Idle, resident MiB, as a ratio to bare Node', memory, floor, memory / floor, atMost(memory / floor, 1.6)],
        ['Idle, requests held', held, '', '', atMost(held, 1)],
        [
          'From Send to started, ms more than the client alone',
          launched,
          client,
          launched - client,
          atMost(launched - client, 1000),
        ],
      ],
    )
  } finally {
    for (const child of [launcher, bare]) child.kill()
    counter.close()
    await relay.remove()
    await removeHome(home)
  }
}
