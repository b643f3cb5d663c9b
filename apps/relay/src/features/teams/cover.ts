import type { Escalation, Staying } from '@beckon/contract'
import { lockTeams, recipientsFor, teamIdsOf } from '../../common/visibility.ts'
import type { Database, Row, Tx } from '../../db/index.ts'
import { announce } from '../../platform/announce.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { nameKey } from '../accounts/index.ts'
import { findHeads } from '../questions/index.ts'
import { dropClaims } from './claims.ts'
import { planEscalation, readFacts } from './escalation.ts'
import { findCover, findCovers, nameOf, openQuestionIdsOf, replaceCover, scheduleReview } from './escalation-store.ts'

export async function readEscalation(tx: Tx, userId: string): Promise<Escalation> {
  const cover = await findCover(tx, userId)
  if (!cover) return { cover: null, afterMinutes: null, away: false }
  return {
    cover: (await nameOf(tx, cover.coverId)) ?? null,
    afterMinutes: cover.afterMs === null ? null : cover.afterMs / 60_000,
    away: cover.away,
  }
}

export async function changeEscalation(
  tx: Tx,
  { userId }: UserCaller,
  patch: Partial<Escalation>,
  now: number,
): Promise<Escalation> {
  await lockTeams(tx)
  const earlier = await findCover(tx, userId)
  const cover = await patchCover(tx, userId, earlier, patch)
  await replaceCover(tx, userId, cover)
  // A claim says that its holder is on the question, and pauses everyone else's reminders.
  if (cover?.away && !earlier?.away) await dropClaims(tx, userId)
  if (cover) await scheduleReview(tx, [userId], now)
  const teammatesSeeIt = Boolean(earlier?.away) !== Boolean(cover?.away)
  for (const id of teammatesSeeIt ? await teamIdsOf(tx, userId) : [userId]) announce(tx, id, { type: 'resync' })
  return readEscalation(tx, userId)
}

async function patchCover(
  tx: Tx,
  userId: string,
  earlier: Row<'covers'> | undefined,
  { cover, afterMinutes, away }: Partial<Escalation>,
): Promise<Row<'covers'> | undefined> {
  const kept = cover === undefined ? earlier?.coverId : undefined
  const coverId = cover ? pickAddressee('cover', cover, await othersReachedBy(tx, userId)).id : kept
  if (!coverId) {
    if (!away && !afterMinutes) return undefined
    throw new RelayError('invalid_request', 'cover: name the teammate or team that your questions should go on to.')
  }
  const afterMs = afterMinutes === undefined ? earlier?.afterMs : afterMinutes && Math.ceil(afterMinutes * 60_000)
  return { userId, coverId, afterMs: afterMs ?? null, away: away ?? earlier?.away ?? false }
}

const stayingShown = 20

/** Which questions an absent user's cover does not get. It reads a few at a time, since there may be thousands. */
export async function readStaying(db: Database, userId: string, now: number): Promise<Staying> {
  const [cover] = await db.read((tx) => findCovers(tx, [userId]))
  const staying: Staying = { coverDisabled: cover?.coverDisabled ?? false, count: 0, items: [] }
  const ids = cover?.away ? await db.read((tx) => openQuestionIdsOf(tx, userId, now)) : []
  while (ids.length > 0) {
    const batch = ids.splice(0, stayingShown)
    const found = await db.read(async (tx) => {
      const items: Staying['items'] = []
      for (const question of await findHeads(tx, batch)) {
        const stay = planEscalation(await readFacts(tx, question), now).stays.find((each) => each.userId === userId)
        const { id, label, owner } = question
        if (stay) items.push({ id, label, owner, reason: stay.reason })
      }
      return items
    })
    staying.count += found.length
    staying.items = [...staying.items, ...found].slice(0, stayingShown)
  }
  return staying
}

/** The user's teams and teammates. */
export async function othersReachedBy(tx: Tx, userId: string): Promise<Row<'names'>[]> {
  return (await recipientsFor(tx, userId)).filter(({ id }) => id !== userId)
}

/** The refusal is the same for a stranger's name as for one that nobody has. */
export function pickAddressee(field: string, name: string, candidates: Row<'names'>[]): Row<'names'> {
  const found = candidates.find(({ key }) => key === nameKey(name))
  if (found) return found
  const names = candidates.map(({ name, kind }) => (kind === 'team' ? `${name} (team)` : name)).join(', ')
  const fix = names ? `Use one of: ${names}` : 'Join a team first'
  throw new RelayError('unknown_recipient', `${field}: "${name}" is not a teammate or a team to send it to. ${fix}.`)
}
