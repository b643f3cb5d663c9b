import { mkdtempSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { openStore } from '../apps/cli/src/conversation/store.ts'
import { runIsolated } from '../tests/clients/namespace.ts'
import { startModel } from '../tests/clients/scripted-model.ts'
import installClients from '../tests/clients/setup.ts'
import { removeHome } from '../tests/support/home.ts'
import { startHookedAgent } from '../tests/support/hooked-agent.ts'
import { startProxy } from '../tests/support/mcp-proxy.ts'
import { cliProgram, launchRelay, runProgram } from '../tests/support/relay-process.ts'
import { atMost, figure, interleave, median, printTable, timed } from './support/figures.ts'

const rounds = 21
const bash = { tool_name: 'Bash', tool_input: '{"command":"make"}' }

type Row = (string | number)[]
const row = (name: string, value: number, target: number): Row => [name, value, atMost(value, target)]

export async function run(): Promise<void> {
  const relay = await launchRelay({ env: { BECKON_QUOTAS: 'off' } })
  try {
    const user = await relay.addUser('ada')
    await user.patch('/settings', { remoteMode: true, sendsWords: true })
    printTable(['', 'Measured', 'Target'], [await measureClaudeCode(relay, user), ...(await measureShim(relay, user))])
  } finally {
    await relay.remove()
  }
}

/** One conversation with its shim, behind a proxy that counts its requests. */
async function measureShim(relay, user): Promise<Row[]> {
  const proxy = await startProxy(relay.port)
  const agent = await startHookedAgent({ url: proxy.url, token: user.agent.token, withShim: true })
  try {
    await agent.hook('UserPromptSubmit', { prompt: 'Paint it' })
    await agent.call('PostToolBatch')
    const { id } = (await user.get('/runs')).body.items.find(({ live }) => live)
    const store = openStore(join(agent.home, '.beckon/conversations', id))
    const arrival = (send: Promise<unknown>, test): Promise<number> =>
      timed(() => Promise.all([send, store.until(test, AbortSignal.timeout(10_000))]))

    const [note, stop] = await interleave(['note', 'stop'], rounds, async (kind) => {
      await agent.hook('UserPromptSubmit', { prompt: 'Paint it' })
      await sleep(300)
      const ms = await (kind === 'note'
        ? arrival(user.post(`/runs/${id}/notes`, { text: 'Use tabs' }), ({ notes, delivered }) =>
            notes.some((one) => one.text && !delivered.includes(one.id)),
          )
        : arrival(user.post(`/runs/${id}/control`, { action: 'stop' }), ({ brake }) => brake === 'stop'))
      await agent.call('PostToolBatch')
      return ms
    })

    await agent.hook('UserPromptSubmit', { prompt: 'Paint it' })
    async function requestsForSteps(count: number): Promise<number> {
      await sleep(500)
      const before = proxy.seen.length
      await Promise.all(
        Array.from({ length: count }, (_, n) => sleep(n * 20).then(() => agent.call('PreToolUse', bash))),
      )
      await sleep(500)
      return proxy.seen.length - before
    }
    const perSecond = (await requestsForSteps(250)) / 5
    await user.patch('/settings', { remoteMode: false })
    const whileOff = await requestsForSteps(50)

    agent.shim.ask({ message: 'Which colour?' }).catch(() => {})
    await sleep(1000)
    return [
      row("A note reaches the agent's machine, ms", note, 100),
      row("A stop reaches the agent's machine, ms", stop, 100),
      row('Requests a second for 50 steps a second', perSecond, 5),
      row('Requests for 50 steps with remote mode off', whileOff, 0),
      row('Requests that a waiting run holds', proxy.held().length, 1),
    ]
  } finally {
    await agent.close()
    proxy.close()
  }
}

/** The real client, from one request of its model to the next, with a sentence and a trivial tool between them. It needs Linux. */
async function measureClaudeCode(relay, user): Promise<Row> {
  const provided = {}
  await installClients({ provide: (name, value) => Object.assign(provided, { [name]: value }) })
  const claude = join(provided.clientModules, `@anthropic-ai/claude-code-linux-${process.arch}/claude`)

  const [bare, hooked] = await interleave([[], ['--hooks']], 5, async (flags) => {
    const home = realpathSync(mkdtempSync(join(tmpdir(), 'beckon-bench-')))
    const endings = [() => removeHome(home)]
    const harness = { inject: (name) => provided[name], onTestFinished: (ending) => endings.unshift(ending) }
    const times: number[] = []
    const steps = Array.from({ length: 30 }, (_, n) => () => {
      times.push(performance.now())
      return { first: `Now for part ${n}.`, tool: 'Bash', args: { command: `true ${n}` } }
    })
    try {
      const model = await startModel(steps, harness)
      const login = { HOME: home, BECKON_URL: relay.url, BECKON_TOKEN: user.agent.token }
      await runProgram(cliProgram, ['setup', 'claude-code', '--yes', ...flags], { env: login, cwd: home })
      const env = {
        HOME: home,
        PATH: `${process.cwd()}/tests/support/bin:/usr/bin:/bin`,
        ANTHROPIC_BASE_URL: model.url,
        ANTHROPIC_API_KEY: 'made-up-key',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      }
      const command = [claude, '-p', 'Do the task.', '--allowedTools=Bash', '--permission-mode=default']
      const { status, output } = await runIsolated(
        command,
        { ports: [model.port, relay.port], env, cwd: home },
        harness,
      )
      if (status !== 0) throw new Error(`Claude Code failed: ${output}`)
      return median(times.slice(1).map((time, index) => time - times[index]))
    } finally {
      for (const ending of endings) await ending()
    }
  })
  return row(`What the hooks add to a Claude Code step of ${figure(bare)} ms, ms`, hooked - bare, 25)
}
