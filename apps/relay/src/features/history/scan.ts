import type { HistoryFilter } from '@beckon/contract'
import { searchedTexts } from '@beckon/contract/content'
import pLimit from 'p-limit'
import type { Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { fromCursor, type Position } from '../../platform/cursor.ts'
import { RelayError } from '../../platform/errors.ts'
import { cutPage } from '../../platform/page.ts'
import type { Platform } from '../../platform/platform.ts'
import { nameKey, teamsOfUser } from '../accounts/index.ts'
import { listQuestionKeys, withoutInput } from '../questions/index.ts'
import { parseSearch } from './search.ts'
import { loadTexts, type Texts } from './store.ts'

/** SQLite runs on the event loop, so each window is as long as everyone else may have to wait. */
const windowSize = 100
/** A request takes several turns of the event loop. Without a rest between windows, it would wait at each. */
const restMs = 1

export type Match = Position & { bytes: number }
export type Window = { matches: Match[]; next: string | null }
export type Scope = { caller: UserCaller; teamId: string | undefined; filter: HistoryFilter; signal: AbortSignal }

/** Yields the questions that match, newest first, a window at a time. It ends early if the caller goes away. */
export type Scan = (scope: Scope, cursor?: string) => AsyncGenerator<Window>

export function createScan({ db, clock, lifecycle }: Platform): Scan {
  const inTurn = pLimit(1)
  const rest = (): Promise<void> => new Promise((resolve) => clock.after(restMs, resolve))

  /** However many scans are under way, other requests wait for one window at most. */
  function takeTurn(work: (tx: Tx) => Promise<Window>): Promise<Window> {
    const window = inTurn(() => db.read(work))
    void inTurn(rest)
    return window
  }

  return async function* scan({ caller, teamId, filter, signal }, cursor) {
    const search = filter.search?.trim() ? parseSearch(filter.search) : undefined
    let after = fromCursor(cursor)
    while (!signal.aborted) {
      if (lifecycle.stopping) throw new RelayError('unavailable', 'The relay is restarting. Try again in a moment.')
      const window = await takeTurn(async (tx) => {
        const selection = { teamId, project: filter.project || undefined, after, limit: windowSize + 1 }
        const { entries, next } = cutPage(await listQuestionKeys(tx, caller.userId, selection), windowSize)
        if (!search) return { matches: entries, next }
        const rows = await loadTexts(tx, caller, idsOf(entries))
        const found = new Set(idsOf(rows.filter((row) => search.matches(textsOf(withoutInput(row))))))
        return { matches: entries.filter(({ id }) => found.has(id)), next }
      })
      yield window
      if (!window.next) return
      after = fromCursor(window.next)
    }
  }
}

export const idsOf = (rows: { id: string }[]): string[] => rows.map(({ id }) => id)

function textsOf(row: Texts): string[] {
  const { answerText, answerValues, answeredBy, owner, label, project, run } = row
  const names = [answeredBy, owner, label, project, run?.branch, run?.host].map((name) => name ?? '')
  return [
    ...searchedTexts(row, { text: answerText ?? '', values: answerValues, comments: row.answerComments ?? [] }),
    ...names,
  ]
}

export async function teamIdByName(tx: Tx, caller: UserCaller, name: string | undefined): Promise<string | undefined> {
  if (!name) return undefined
  const team = (await teamsOfUser(tx, caller.userId)).find((candidate) => nameKey(candidate.name) === nameKey(name))
  if (!team)
    throw new RelayError('not_found', `team: you are in no team called "${name}". Leave it out, or name one of yours.`)
  return team.id
}
