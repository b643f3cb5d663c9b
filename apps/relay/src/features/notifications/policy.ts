import type { DeliveryReason, QuietHours } from '@beckon/contract'
import type { DeliveryRow } from './queue-store.ts'
import type { Person } from './settings-store.ts'

export type Decision =
  | { action: 'send'; silent: boolean }
  | { action: 'skip'; reason: DeliveryReason }
  /** With `summarize`, it is left to one summary that is sent at `until`. */
  | { action: 'wait' | 'summarize'; reason: DeliveryReason; until: number }

export type Situation = {
  now: number
  delivery: Pick<DeliveryRow, 'purpose' | 'createdAt'>
  /** Undefined for a team's channel, to which no one's settings apply. */
  person: Person | undefined
  channel: { desktop: boolean; canBeSilent: boolean }
  /** When the same run last made a sound on this channel, if that was within `burstMs`. */
  buzzedAt?: number
  /** The end of someone else's claim. */
  claimedUntil?: number
  agentGone?: boolean
}

export const burstMs = 10_000
const desktopHeadStartMs = 30_000

/** Whether a delivery that is due goes out now. */
export function decide(situation: Situation): Decision {
  const { delivery, person, channel, buzzedAt } = situation
  if (person?.disabled) return { action: 'skip', reason: 'no_access' }
  const personal = person && (delivery.purpose === 'reminder' ? forReminder : forNews)(situation, person)
  if (personal) return personal
  if (buzzedAt === undefined) return { action: 'send', silent: false }
  if (channel.canBeSilent) return { action: 'send', silent: true }
  return { action: 'summarize', reason: 'burst', until: buzzedAt + burstMs }
}

function forNews({ now, delivery, channel }: Situation, { settings, atDesktopUntil }: Person): Decision | undefined {
  const { purpose, createdAt } = delivery
  if (settings.paused) return { action: 'skip', reason: 'paused' }
  if (purpose === 'update' && settings.muteUpdates) return { action: 'skip', reason: 'muted' }

  const quietEnd = quietUntil(settings.quietHours, now)
  const action = purpose === 'question' || purpose === 'update' ? 'summarize' : 'wait'
  if (quietEnd) return { action, reason: 'quiet_hours', until: quietEnd }

  const until = createdAt + desktopHeadStartMs
  const desktopFirst = purpose === 'question' && !channel.desktop && atDesktopUntil > now && until > now
  return desktopFirst ? { action: 'wait', reason: 'desktop', until } : undefined
}

/** What holds a reminder back can pass, so it is looked at again later. */
function forReminder({ now, claimedUntil, agentGone }: Situation, { settings }: Person): Decision | undefined {
  if (settings.remindAfterMinutes === null) return { action: 'skip', reason: 'muted' }
  const intervalMs = settings.remindAfterMinutes * 60_000
  const later = now + intervalMs
  if (settings.paused) return { action: 'wait', reason: 'paused', until: later }
  if (agentGone) return { action: 'wait', reason: 'agent_gone', until: later }
  if (claimedUntil) return { action: 'wait', reason: 'claimed', until: Math.min(claimedUntil, later) }
  const quietEnd = quietUntil(settings.quietHours, now)
  return quietEnd ? { action: 'wait', reason: 'quiet_hours', until: quietEnd + intervalMs } : undefined
}

const minute = 60_000
const minutesInDay = 24 * 60

const minutesOf = (time: string): number => Number(time.slice(0, 2)) * 60 + Number(time.slice(3, 5))

/** When the quiet hours that hold `now` end, or undefined if it is not in them. */
export function quietUntil(hours: QuietHours | null, now: number): number | undefined {
  if (!hours) return undefined
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone: hours.timeZone, timeStyle: 'short', hourCycle: 'h23' })
  const minutesAfterStart = (time: string): number =>
    (minutesOf(time) - minutesOf(hours.start) + minutesInDay) % minutesInDay
  const minutesLeft = (at: number): number => minutesAfterStart(hours.end) - minutesAfterStart(clock.format(at))

  if (minutesLeft(now) <= 0) return undefined
  // In short steps, since the clocks may change on the way. The bound is for hours that a change joins to the next day's.
  let end = now - (now % minute)
  for (let left = minutesLeft(end); left > 0 && end < now + 25 * 60 * minute; left = minutesLeft(end)) {
    end += Math.min(left, 30) * minute
  }
  return end
}
