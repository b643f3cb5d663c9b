import type { NotificationSettings, QuietHours } from '@beckon/contract'
import type { Sibling } from './outbox-store.ts'
import type { DeliveryRow } from './queue.ts'
import type { Person } from './settings.ts'

/*
 * The model of what is sent when. A question queues a delivery and a reminder on every channel, and an update or a stall
 * a delivery. Nothing is decided until one is due, and then `decide` reads the settings and the channels' health as they
 * stand. So waking a delivery early is always safe, and one that is late, because the relay was down, keeps the same rules.
 * Nor is it lost by being skipped or failing: owed.ts queues again whatever still waits.
 */

type Reason = NonNullable<DeliveryRow['reason']>

export type Decision =
  | { action: 'send'; silent: boolean }
  | { action: 'skip'; reason: Reason }
  /** With `summarize`, it is left to one summary that is sent at `until`. */
  | { action: 'wait' | 'summarize'; reason: Reason | null; until: number; releasedAt?: number }

/** What has become of it on the channels that go before this one. */
export type Elsewhere = 'accepted' | 'under_way' | 'nowhere'

export type Situation = {
  now: number
  delivery: Pick<DeliveryRow, 'purpose' | 'createdAt'> & Partial<Pick<DeliveryRow, 'reason' | 'releasedAt'>>
  /** Undefined for a team's channel, to which no one's settings apply. */
  person: Person | undefined
  channel: { desktop: boolean; canBeSilent: boolean }
  /** For a stall or a client's prompt: when the person counts as away from it. */
  awayAt?: number
  elsewhere?: Elsewhere
  /** When the same run, or for a reminder another reminder, last made a sound on this channel, if within `burstMs`. */
  buzzedAt?: number
  /** For a reminder: when the person was last told of the question, which is now while that is under way. */
  toldAt?: number
  /** The end of someone else's claim. */
  claimedUntil?: number
  agentGone?: boolean
}

export const burstMs = 10_000
const desktopHeadStartMs = 30_000
/** How long a fallback waits at most. It is normally woken sooner, by the outcome on the other channel. */
const standbyMs = 60_000

/** Whether a delivery that is due goes out now. */
export function decide(situation: Situation): Decision {
  const { now, delivery, person, channel, elsewhere, buzzedAt } = situation
  if (person?.disabled) return { action: 'skip', reason: 'no_access' }
  if (elsewhere === 'accepted') return { action: 'skip', reason: 'standby' }
  if (person && delivery.purpose === 'account') return forAccount(situation, person)
  // It answers what the person has just written, so nothing holds it back.
  if (delivery.purpose === 'receipt') return { action: 'send', silent: true }
  if (person?.refused) return { action: 'skip', reason: 'no_access' }
  const personal = person && (delivery.purpose === 'reminder' ? forReminder : forNews)(situation, person)
  if (personal) return personal
  if (delivery.reason === 'late') return { action: 'summarize', reason: null, until: now }
  if (elsewhere === 'under_way') return { action: 'wait', reason: 'standby', until: now + standbyMs }
  const isInFront = person !== undefined && (channel.desktop ? person.atDesktopUntil : person.atPhoneUntil) > now
  if (buzzedAt === undefined) return { action: 'send', silent: isInFront && channel.canBeSilent }
  if (channel.canBeSilent) return { action: 'send', silent: true }
  return { action: 'summarize', reason: 'burst', until: buzzedAt + burstMs }
}

/** An intruder could pause the account's notifications, so a pause only silences these and never holds them back. */
function forAccount({ now, channel }: Situation, { settings }: Person): Decision {
  const quietEnd = quietUntil(settings.quietHours, now)
  if (quietEnd && !channel.canBeSilent) return { action: 'wait', reason: 'quiet_hours', until: quietEnd }
  return { action: 'send', silent: channel.canBeSilent && (quietEnd !== undefined || settings.paused) }
}

function forNews(situation: Situation, { settings, atDesktopUntil }: Person): Decision | undefined {
  const { now, delivery, channel, awayAt = 0 } = situation
  const { purpose, createdAt } = delivery
  const quietEnd = quietUntil(settings.quietHours, now)
  // A summary waits through quiet hours even while paused, since the pause may be lifted before they end.
  if (quietEnd && purpose === 'summary') return { action: 'wait', reason: 'quiet_hours', until: quietEnd }
  if (settings.paused) return { action: 'skip', reason: 'paused' }
  if (purpose === 'update' && settings.muteUpdates) return { action: 'skip', reason: 'muted' }
  if (awayAt > now) return { action: 'wait', reason: 'at_desk', until: awayAt }
  const standsAlone = purpose === 'drop_notice' || purpose === 'gate_ended' || purpose === 'gap'
  if (quietEnd) return { action: standsAlone ? 'wait' : 'summarize', reason: 'quiet_hours', until: quietEnd }

  const until = createdAt + desktopHeadStartMs
  const desktopFirst = purpose === 'question' && !channel.desktop && atDesktopUntil > now && until > now
  return desktopFirst ? { action: 'wait', reason: 'desktop', until } : undefined
}

/** A reminder comes a whole interval after the person was told, and after quiet hours or a pause have let it go. */
function forReminder(situation: Situation, { settings }: Person): Decision | undefined {
  const { now, delivery, toldAt = 0, claimedUntil, agentGone } = situation
  if (settings.remindAfterMinutes === null) return { action: 'skip', reason: 'muted' }
  const intervalMs = settings.remindAfterMinutes * 60_000
  const later = now + intervalMs

  const quietEnd = quietUntil(settings.quietHours, now)
  if (quietEnd) return { action: 'wait', reason: 'quiet_hours', until: quietEnd }
  if (settings.paused) return { action: 'wait', reason: 'paused', until: later }
  if (delivery.reason === 'quiet_hours' || delivery.reason === 'paused') {
    return { action: 'wait', reason: null, until: later, releasedAt: now }
  }
  const until = Math.max(delivery.createdAt, delivery.releasedAt ?? 0, toldAt) + intervalMs
  if (until > now) return { action: 'wait', reason: null, until }
  if (agentGone) return { action: 'wait', reason: 'agent_gone', until: later }
  return claimedUntil ? { action: 'wait', reason: 'claimed', until: Math.min(claimedUntil, later) } : undefined
}

type OnChannel = Pick<DeliveryRow, 'channelId' | 'purpose'>

/** With a fallback channel, news goes first to the others and a reminder first to it. The rest stand by. */
export function standsBy({ channelId, purpose }: OnChannel, settings: NotificationSettings): boolean {
  if (settings.fallbackChannelId === null || settings.remindAfterMinutes === null) return false
  const onFallback = channelId === settings.fallbackChannelId
  return purpose === 'reminder' ? !onFallback : onFallback && ['question', 'update', 'stall'].includes(purpose)
}

export function outcomeElsewhere(delivery: OnChannel, siblings: Sibling[], settings: NotificationSettings): Elsewhere {
  if (!standsBy(delivery, settings)) return 'nowhere'
  const ahead = siblings.filter((each) => each.purpose === delivery.purpose && !standsBy(each, settings))
  if (ahead.some(({ state }) => state === 'accepted')) return 'accepted'
  return ahead.some(({ state, failing }) => state === 'queued' && !failing) ? 'under_way' : 'nowhere'
}

/** Retries on a failing channel hold back only that channel's own reminder. */
export function lastToldAt({ channelId }: OnChannel, siblings: Sibling[], now: number): number {
  const news = siblings.filter(({ purpose }) => purpose === 'question')
  if (news.some((each) => each.state === 'queued' && (!each.failing || each.channelId === channelId))) return now
  return Math.max(0, ...news.map(({ state, settledAt }) => (state === 'accepted' ? (settledAt ?? 0) : 0)))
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
