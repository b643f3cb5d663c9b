import { setTimeout as sleep } from 'node:timers/promises'
import type { Ledger } from './ledger.ts'

export type World = {
  url: string
  ledger: Ledger
  random(): number
  /** Agents ask no new questions once this is false. */
  asking: boolean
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

/** Has an agent take steps until it has been given all its notes. One whose shim was killed is owed none. */
export async function collectNotes({ ledger }: World, agent: string, step: () => Promise<string>): Promise<void> {
  for (const deadline = Date.now() + 30_000; ledger.notesOwed(agent).length > 0 && Date.now() < deadline; ) {
    ledger.shown(agent, await step())
    await sleep(200)
  }
  for (const text of ledger.notesOwed(agent)) ledger.complain(`undelivered note: ${text} never reached ${agent}`)
}
