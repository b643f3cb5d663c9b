import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { removeHome } from '../../tests/support/home.ts'
import { playClaude } from '../../tests/support/played-claude.ts'
import { cliProgram, runProgram } from '../../tests/support/relay-process.ts'
import { whileAsleep } from './sleeping.ts'
import { eventually, persist, type World } from './world.ts'

/** A real launcher with a played Claude Code. Its user starts an agent, is told of its report, ends it, and starts another. */
export function startLauncher(world: World, token: string, user) {
  const { ledger } = world
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'beckon-launcher-')))
  const [bin, folder] = [join(home, 'bin'), join(home, 'shop')]
  const env = { HOME: home, PATH: `${bin}:/usr/bin:/bin`, BECKON_URL: world.url, BECKON_TOKEN: token }
  for (const path of [folder, join(home, '.claude')]) mkdirSync(path)
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'beckon hook claude-code' }] }] }
  writeFileSync(join(home, '.claude/settings.json'), JSON.stringify({ hooks }))
  const claude = playClaude(bin)
  // Its hooks are run from here, since an agent whose first report is dropped has to go on to its next step.
  claude.silence()

  const serve = () =>
    spawn(process.execPath, [cliProgram, 'launcher', 'serve', '--allow', folder], { env, cwd: home, stdio: 'ignore' })
  let launcher = serve()
  process.once('exit', () => launcher.kill('SIGKILL'))
  const kill = async () => launcher.kill('SIGKILL') && once(launcher, 'exit')
  const read = async (path: string) => (await persist(world, () => user.get(path)))?.body
  const startsOf = (prompt: string): number => claude.calls('--bg').filter((call) => call.prompt === prompt).length
  const prompts: string[] = []

  function hook(session_id: string, hook_event_name: string, fields = {}) {
    const input = JSON.stringify({ hook_event_name, session_id, cwd: folder, ...fields })
    const variables = { ...env, CLAUDE_PID: String(process.pid), CLAUDE_CODE_SESSION_ID: session_id }
    return runProgram(cliProgram, ['hook', 'claude-code'], { env: variables, cwd: folder, input })
  }

  /** The session that the client made for the latest launch, once it has. */
  function latestSession(): string | undefined {
    try {
      return JSON.parse(readFileSync(join(bin, 'sessions'), 'utf8'))[prompts.length - 1]?.sessionId
    } catch {
      return undefined
    }
  }

  /** Sends a launch. In turn, the launcher is killed with it in hand, or sleeps while it is sent. */
  async function request(machineId: string, prompt: string, kills: boolean) {
    const body = { machineId, folder, client: 'claude-code', prompt }
    const send = () => persist(world, () => user.post('/launches', body, { headers: { 'idempotency-key': prompt } }))
    const reply = await (world.calm || kills ? send() : whileAsleep(world, { pid: launcher.pid, token }, send))
    if (!world.calm && kills) {
      await sleep(world.random() * 1_000)
      await kill()
      world.faults.launchers++
      launcher = serve()
    }
    return reply
  }

  /** Says whether the agent went through its whole life. */
  async function follow(id: string, prompt: string): Promise<boolean> {
    const session = await eventually(world, `unstarted launch: ${prompt}`, latestSession)
    if (!session) return false
    await hook(session, 'UserPromptSubmit', { prompt })
    const launch = await eventually(world, `unsettled launch: ${prompt}`, async () => {
      const found = await read(`/launches/${id}`)
      if (found?.state !== 'requested') return found
      await sleep(1_000)
      await hook(session, 'PostToolBatch')
    })
    ledger.check('launches', launch?.state !== 'started' && `failed launch: ${JSON.stringify(launch)}`)
    if (launch?.state !== 'started') return false

    const words = `report-${randomUUID()}`
    await hook(session, 'Stop', { last_assistant_message: words })
    const report = await eventually(world, `lost report: ${words} is not in the inbox`, async () =>
      (await read('/reports'))?.items.find(({ start }) => start === words),
    )
    if (!report || !(await eventually(world, `untold report: ${words}`, () => user.phone.wasToldOf(report))))
      return false
    ledger.check('told reports', false)

    await persist(world, () => user.post('/reports/done', { ids: [report.id] }))
    await persist(world, () => user.post(`/runs/${launch.runId}/launcher/end`))
    const isStopped = () => claude.calls('stop').some(({ args }) => session.startsWith(args[1]))
    const hasEnded = async () => isStopped() && (await read(`/runs/${launch.runId}`))?.state === 'ended'
    return Boolean(await eventually(world, `unended agent: ${prompt}`, hasEnded))
  }

  return {
    async work(): Promise<void> {
      const machine = await eventually(
        world,
        'never shown: a launcher',
        async () => (await read('/machines'))?.items[0],
      )
      while (machine && world.asking) {
        const prompt = `task-${randomUUID()}`
        const reply = await request(machine.id, prompt, prompts.length % 2 === 0)
        if (reply?.status === 201) {
          prompts.push(prompt)
          if (!(await follow(reply.body.id, prompt))) return
        } else if (reply?.body.error.code !== 'quota_exceeded') {
          return ledger.complain(`refused launch: ${JSON.stringify(reply?.body)}`)
        }
        // A user may launch only so often in an hour.
        await sleep(world.calm ? 5_000 : 200)
      }
    },
    /** The starts are counted last, since a second one could come at any time. */
    async close(): Promise<void> {
      await kill()
      for (const prompt of prompts) {
        if (startsOf(prompt) > 1) ledger.complain(`repeated launch: ${prompt} started ${startsOf(prompt)} times`)
      }
      await removeHome(home)
    },
  }
}
