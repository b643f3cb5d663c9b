import { setTimeout as sleep } from 'node:timers/promises'
import type { Ledger } from './ledger.ts'

export type World = {
  url: string
  ledger: Ledger
  random(): number
  faults: Record<'network' | 'relays' | 'shims' | 'launchers' | 'database' | 'sleeps', number>
  /** Breaks the requests that a token has under way. */
  cutOff(token: string): void
  longestSleepMs: number
  /** Nothing is dropped, killed or put to sleep once this is true. */
  calm: boolean
  /** Agents ask no new questions once this is false. */
  asking: boolean
  /** People leave as soon as their inbox is empty once this is true. */
  agentsDone: boolean
  /** Everyone leaves once this is true. */
  over: boolean
}

/** A form's values follow from its answer's text, so that its agent can tell whether it got the right ones. */
export const valueFor = (answer: string, index: number): string => answer.replace('answer', `value${index}`)

/** Repeats a request until the relay itself has replied to it. Undefined if the soak ends first. */
export async function persist<Reply extends { status: number }>(
  world: World,
  request: () => Promise<Reply>,
): Promise<Reply | undefined> {
  while (!world.over) {
    const reply = await request().catch(() => undefined)
    if (reply && reply.status < 500) return reply
    await sleep(200)
  }
  return undefined
}

/** Gives what `find` gives, once it does. If the soak ends first, that is the broken promise `complaint`. */
export async function eventually<Found>(
  world: World,
  complaint: string,
  find: () => Found | Promise<Found>,
): Promise<Found | undefined> {
  while (!world.over) {
    const found = await find()
    if (found) return found
    await sleep(100 + world.random() * 100)
  }
  world.ledger.complain(complaint)
  return undefined
}

/** Has an agent take steps until it has been given all its notes and answers. One whose shim was killed is owed none. */
export async function collectOwed({ ledger }: World, agent: string, step: () => Promise<string>): Promise<void> {
  for (const deadline = Date.now() + 30_000; ledger.owed(agent).length > 0 && Date.now() < deadline; ) {
    ledger.shown(agent, await step())
    await sleep(200)
  }
  for (const text of ledger.owed(agent)) ledger.complain(`undelivered: ${text} never reached ${agent}`)
}
