import { setTimeout as sleep } from 'node:timers/promises'
import { startHookedAgent } from '../../tests/support/hooked-agent.ts'
import { collectNotes, persist, type World } from './world.ts'

/** An agent with hooks, whose user pauses, resumes and stops each of its turns. What the app shows must be what it does. */
export async function startSteeredAgent(world: World, name: string, token: string, user) {
  const { ledger } = world
  const agent = await startHookedAgent({ url: world.url, token, withShim: true, project: name })
  const startTurn = () => agent.hook('UserPromptSubmit', { prompt: name })
  const endStep = async () => JSON.stringify((await agent.call('PostToolBatch')) ?? '')
  const readRun = async () =>
    (await persist(world, () => user.get('/runs')))?.body.items.find((run) => run.project === name)

  /** Whether the tool ran. A pause holds it, and after a long outage denies it. */
  async function runTool(): Promise<boolean> {
    if (await agent.call('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'make' } })) return false
    ledger.shown(name, await endStep())
    return true
  }

  /** Gives the run once the app shows what is awaited. Undefined if the soak ends first. */
  async function untilShown(what: string, isShown: (run) => boolean, meanwhile?: () => Promise<unknown>) {
    while (!world.over) {
      const run = await readRun()
      if (run && isShown(run)) return run
      await meanwhile?.()
      await sleep(world.random() * 200)
    }
    ledger.complain(`never shown: ${name}'s ${what}`)
    return undefined
  }

  /** Asks for a control, and says whether the app came to show it as confirmed. */
  async function control(id: string, action: string, meanwhile?: () => Promise<unknown>): Promise<boolean> {
    const reply = await persist(world, () => user.post(`/runs/${id}/control`, { action }))
    if (reply?.body.error?.code === 'run_ended') ledger.complain(`false end: ${name} could not be sent a ${action}`)
    const isLost = (run) => run.control?.action !== action
    const run = await untilShown(action, (run) => isLost(run) || run.control.confirmed, meanwhile)
    if (run && isLost(run)) ledger.complain(`lost ${action}: ${name} shows ${JSON.stringify(run.control)}`)
    return run !== undefined && !isLost(run)
  }

  async function steerTurn(): Promise<boolean> {
    await startTurn()
    const work = async () => (await runTool()) || ledger.complain(`repeated stop: ${name} was stopped in its next turn`)
    const run = await untilShown('new turn', ({ state, control }) => state === 'working' && !control, work)
    await work()

    if (!run || !(await control(run.id, 'pause'))) return false
    const held = runTool().catch(() => false)
    const ran = await Promise.race([held, sleep(200 + world.random() * 500, false)])
    ledger.check('pauses', ran && `false pause: ${name} ran a tool after it was confirmed`)

    if (!(await control(run.id, 'resume'))) return false
    const goesOn = (async () => (await held) || runTool())().catch(() => false)
    const resumed = await Promise.race([goesOn, sleep(30_000, false, { ref: false })])
    ledger.check('resumes', !resumed && `false resume: ${name} ran no tool after it was confirmed`)

    if (!resumed || !(await control(run.id, 'stop', runTool))) return false
    ledger.check('stops', (await runTool()) && `false stop: ${name} ran a tool after it was confirmed`)
    return true
  }

  return {
    async work(): Promise<void> {
      while (world.asking && (await steerTurn()));
    },
    async collectNotes(): Promise<void> {
      await startTurn()
      await collectNotes(world, name, endStep)
    },
    close: agent.close,
  }
}
