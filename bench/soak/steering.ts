import { setTimeout as sleep } from 'node:timers/promises'
import { startHookedAgent } from '../../tests/support/hooked-agent.ts'
import { sleepWithRun } from './sleeping.ts'
import { collectOwed, eventually, persist, type World } from './world.ts'

/** An agent with hooks, whose user pauses, resumes and stops each of its turns. What the app shows must be what it does. */
export async function startSteeredAgent(world: World, name: string, token: string, user) {
  const { ledger } = world
  const agent = await startHookedAgent({ url: world.url, token, withShim: true, project: name })
  const startTurn = () => agent.hook('UserPromptSubmit', { prompt: name })
  const endStep = async () => JSON.stringify((await agent.call('PostToolBatch')) ?? '')
  const readRun = async () =>
    (await persist(world, () => user.get('/runs')))?.body.items.find((run) => run.project === name)

  /** Whether the tool may run. A pause holds it, and after a long outage denies it. */
  const askForTool = async () =>
    !(await agent.call('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'make' } }))

  /** Whether the tool ran. */
  async function runTool(allowed = askForTool()): Promise<boolean> {
    if (!(await allowed)) return false
    ledger.shown(name, await endStep())
    return true
  }

  /** Gives the run once the app shows what is awaited. Undefined if the soak ends first. */
  const untilShown = (what: string, isShown: (run) => boolean, meanwhile?: () => Promise<unknown>) =>
    eventually(world, `never shown: ${name}'s ${what}`, async () => {
      const run = await readRun()
      return run && isShown(run) ? run : void (await meanwhile?.())
    })

  const sleepMachine = (runId: string, meanwhile?: () => Promise<unknown>) =>
    sleepWithRun(world, { pid: agent.shim.pid, token, user, runId }, meanwhile)

  async function request(id: string, action: string): Promise<void> {
    const reply = await persist(world, () => user.post(`/runs/${id}/control`, { action }))
    if (reply?.body.error?.code === 'run_ended') ledger.complain(`false end: ${name} could not be sent a ${action}`)
  }

  /** A confirmed brake must still be shown after its shim is killed or its machine sleeps. The next tool then tries it. */
  async function shake(id: string, action: string, by: 'kill' | 'sleep'): Promise<void> {
    if (world.calm) return
    if (by === 'sleep') await sleepMachine(id)
    else {
      await agent.replaceShim()
      world.faults.shims++
    }
    const shown = (await readRun())?.control
    ledger.check('held brakes', shown?.action !== action && `lifted ${action}: ${name} shows ${JSON.stringify(shown)}`)
  }

  /** Says whether the app came to show the control as confirmed. */
  async function isConfirmed(action: string, meanwhile?: () => Promise<unknown>): Promise<boolean> {
    const isLost = (run) => run.control?.action !== action
    const run = await untilShown(action, (run) => isLost(run) || run.control.confirmed, meanwhile)
    if (run && isLost(run)) ledger.complain(`lost ${action}: ${name} shows ${JSON.stringify(run.control)}`)
    return run !== undefined && !isLost(run)
  }

  async function steerTurn(turn: number): Promise<boolean> {
    const isEven = turn % 2 === 0
    await startTurn()
    const work = async () => (await runTool()) || ledger.complain(`repeated stop: ${name} was stopped in its next turn`)
    const run = await untilShown('new turn', ({ state, control }) => state === 'working' && !control, work)
    await work()

    if (!run) return false
    const pause = () => request(run.id, 'pause')
    await (isEven && !world.calm ? sleepMachine(run.id, pause) : pause())
    if (!(await isConfirmed('pause'))) return false
    await shake(run.id, 'pause', turn % 4 < 2 ? 'kill' : 'sleep')
    const allowed = askForTool().catch(() => false)
    const held = runTool(allowed).catch(() => false)
    // A new shim first asks the relay, which may be down. A resume that came sooner would excuse a tool that slips through.
    const ran = await Promise.race([allowed, readRun().then(() => sleep(1_500 + world.random() * 500, false))])
    ledger.check('pauses', ran && `false pause: ${name} ran a tool after it was confirmed`)

    await request(run.id, 'resume')
    if (!(await isConfirmed('resume'))) return false
    const goesOn = (async () => (await held) || runTool())().catch(() => false)
    const resumed = await Promise.race([goesOn, sleep(30_000, false, { ref: false })])
    ledger.check('resumes', !resumed && `false resume: ${name} ran no tool after it was confirmed`)

    if (!resumed) return false
    await request(run.id, 'stop')
    if (!(await isConfirmed('stop', () => runTool()))) return false
    await shake(run.id, 'stop', isEven ? 'kill' : 'sleep')
    ledger.check('stops', (await runTool()) && `false stop: ${name} ran a tool after it was confirmed`)
    return true
  }

  return {
    async work(): Promise<void> {
      for (let turn = 0; world.asking && (await steerTurn(turn)); turn++);
    },
    async collectOwed(): Promise<void> {
      await startTurn()
      await collectOwed(world, name, endStep)
    },
    close: agent.close,
  }
}
