import { setTimeout as sleep } from 'node:timers/promises'
import { eventually, persist, type World } from './world.ts'

type Machine = { pid: number; token: string }

/** A machine sleeps: its process stands still, and its connections break. Gives the result of what is done meanwhile. */
export async function whileAsleep<Result>(
  world: World,
  { pid, token }: Machine,
  meanwhile: () => Promise<Result>,
): Promise<Result> {
  const wake = () => process.kill(pid, 'SIGCONT')
  // A stopped process would outlive an interrupted run.
  process.once('exit', wake)
  process.kill(pid, 'SIGSTOP')
  world.cutOff(token)
  world.faults.sleeps++
  try {
    return (await Promise.all([meanwhile(), sleep(world.random() ** 2 * world.longestSleepMs)]))[0]
  } finally {
    process.off('exit', wake)
    wake()
  }
}

/** The same for a machine with a run, which must not end while it sleeps, and must come back online. */
export async function sleepWithRun(
  world: World,
  { user, runId, ...machine }: Machine & { user; runId: string },
  meanwhile: () => Promise<unknown> = async () => {},
): Promise<void> {
  const read = async () => (await persist(world, () => user.get(`/runs/${runId}`)))?.body
  await whileAsleep(world, machine, meanwhile)
  const run = await eventually(world, `offline after a sleep: ${runId}`, async () => {
    const found = await read()
    return !found?.offlineAt && found
  })
  world.ledger.check('wakings', run?.live === false && `ended by a sleep: ${run.client}`)
}
