import type { HistoryEntry, HistoryFilter, Question } from '@beckon/contract'
import { answerInWords } from '@beckon/contract/form'
import { gateOf } from '@beckon/contract/votes'
import pLimit from 'p-limit'
import { teamIdsOf } from '../../common/visibility.ts'
import { type Row, searchIndexOf, type Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { cutPage, fromCursor, newestFirst, type Position } from '../../platform/page.ts'
import type { Platform } from '../../platform/platform.ts'
import { nameKey, teamsOfUser } from '../accounts/index.ts'
import {
  listQuestionKeys,
  loadQuestions,
  viewAnswer,
  viewKind,
  viewQuestions,
  withoutInput,
} from '../questions/index.ts'
import { findCandidates, type Key, type Selection } from './candidates.ts'
import { type FinalReport, listReportKeys, loadReports, reportProjects } from './reports.ts'
import { parseSearch, type Search } from './search.ts'
import { searchableOf } from './searchable.ts'
import { loadTexts, projectsOf, type Texts } from './store.ts'

/** SQLite runs on the event loop, so each window is as long as everyone else may have to wait. */
const windowSize = 100
/**
 * A request takes several turns of the event loop. Without a pause between windows, each turn would wait for a whole
 * window.
 */
const restMs = 1

type Window = { matches: Key[]; next: string | null }
export type Scope = { caller: UserCaller; teamId: string | undefined; filter: HistoryFilter; signal: AbortSignal }

/** Yields the entries that match, newest first, a window at a time. It ends early if the caller goes away. */
type Scan = (scope: Scope, options: { withReports: boolean; cursor?: string }) => AsyncGenerator<Window>

function createScan({ db, clock, lifecycle }: Platform): Scan {
  const index = searchIndexOf(db)
  const inTurn = pLimit(1)
  const rest = (): Promise<void> => new Promise((resolve) => clock.after(restMs, resolve))

  /** However many scans are under way, other requests wait for one window at most. */
  function takeTurn(work: (tx: Tx) => Promise<Window>): Promise<Window> {
    const window = inTurn(() => db.read(work))
    void inTurn(rest)
    return window
  }

  return async function* scan({ caller, teamId, filter, signal }, { withReports, cursor }) {
    const search = filter.search?.trim() ? parseSearch(filter.search) : undefined
    const selection = { caller, teamId, project: filter.project || undefined, withReports: withReports && !teamId }
    let after = fromCursor(cursor)
    let candidates: Key[] | undefined
    for (let first = true; !signal.aborted; first = false) {
      if (lifecycle.stopping) throw new RelayError('unavailable', 'The relay is restarting. Try again in a moment.')
      const window = await takeTurn(async (tx) => {
        if (first && search) candidates = await findCandidates(tx, index, search, selection)
        const keys =
          candidates?.filter((key) => !after || newestFirst(key, after) > 0) ?? (await listKeys(tx, selection, after))
        const { entries, next } = cutPage(keys, windowSize)
        if (!search) return { matches: entries, next }
        const rows = [
          ...(await loadTexts(tx, caller, idsOf(entries))),
          ...(selection.withReports ? await loadReports(tx, caller.userId, idsOf(entries)) : []),
        ]
        const found = new Set(idsOf(rows.filter((row) => search.matches(textsFor(caller, row)))))
        return { matches: entries.filter(({ id }) => found.has(id)), next }
      })
      yield window
      if (!window.next) return
      after = fromCursor(window.next)
    }
  }
}

/** The next window of all entries, and at least one more if there are any. */
async function listKeys(tx: Tx, selection: Selection, after: Position | undefined): Promise<Key[]> {
  const { caller, teamId, project, withReports } = selection
  const window = { teamId, project, after, limit: windowSize + 1 }
  const keys = await listQuestionKeys(tx, caller.userId, window)
  const since = keys[windowSize]?.createdAt
  const reportKeys = withReports ? await listReportKeys(tx, caller.userId, { ...window, since }) : []
  return [...keys, ...reportKeys].sort(newestFirst)
}

export const idsOf = (rows: { id: string }[]): string[] => rows.map(({ id }) => id)

function textsFor({ userId }: UserCaller, row: Texts | FinalReport): string[] {
  const { forAll, forOwner } = searchableOf(row)
  return 'ownerId' in row && row.ownerId === userId ? [...forAll, ...forOwner] : forAll
}

export async function teamIdByName(tx: Tx, caller: UserCaller, name: string | undefined): Promise<string | undefined> {
  if (!name) return undefined
  const team = (await teamsOfUser(tx, caller.userId)).find((candidate) => nameKey(candidate.name) === nameKey(name))
  if (!team)
    throw new RelayError('not_found', `team: you are in no team called "${name}". Leave it out, or name one of yours.`)
  return team.id
}

/** A search that has found little returns what it has after this many windows, well before any proxy gives up. */
const windowsPerPage = 100
const maxProjects = 1_000

type Reading = {
  page(
    scope: Scope,
    paging: { cursor?: string; limit: number },
  ): Promise<{ items: HistoryEntry[]; next: string | null }>
  everything(scope: Scope): AsyncGenerator<Question[]>
}

export function createReading(platform: Platform): Reading {
  const { db, clock } = platform
  const scan = createScan(platform)

  return {
    async page(scope, { cursor, limit }) {
      const matches: Key[] = []
      let unscanned: string | null = null
      let windows = 0
      for await (const window of scan(scope, { withReports: true, cursor })) {
        matches.push(...window.matches)
        unscanned = window.next
        if (matches.length >= limit || cutPage(matches, limit).next || ++windows === windowsPerPage) break
      }
      const { entries, next } = cutPage(matches, limit)
      const { caller, filter } = scope
      const search = parseSearch(filter.search)
      const items = await db.read(async (tx) => [
        ...(await loadQuestions(tx, caller, idsOf(entries))).map((row) => viewEntry(withoutInput(row), search)),
        ...(await loadReports(tx, caller.userId, idsOf(entries))).map((row) => viewReport(row, caller, search)),
      ])
      return { items: items.sort(newestFirst), next: next ?? unscanned }
    },

    async *everything(scope) {
      const { caller } = scope
      for await (const { matches } of scan(scope, { withReports: false })) {
        yield db.read(async (tx) =>
          viewQuestions(tx, caller, (await loadQuestions(tx, caller, idsOf(matches))).map(withoutInput), clock.now()),
        )
      }
    },
  }
}

export async function listProjects(tx: Tx, { userId }: UserCaller, teamId: string | undefined): Promise<string[]> {
  const projects = teamId ? [] : await projectsOf(tx, 'questions', userId, maxProjects)
  if (!teamId) projects.push(...(await reportProjects(tx, userId, maxProjects)))
  for (const recipientId of teamId ? [teamId] : [userId, ...(await teamIdsOf(tx, userId))]) {
    projects.push(...(await projectsOf(tx, 'recipients', recipientId, maxProjects)))
  }
  return [...new Set(projects)].sort(new Intl.Collator('en').compare)
}

function viewReport({ id, message, run, createdAt }: FinalReport, owner: UserCaller, search: Search): HistoryEntry {
  return {
    id,
    label: run.project ?? '',
    state: 'reported',
    gate: null,
    kind: 'report',
    title: null,
    excerpt: search.excerpt(message),
    run,
    owner: owner.name,
    ownerId: owner.userId,
    answer: null,
    createdAt,
  }
}

function viewEntry(row: Row<'questions'>, search: Search): HistoryEntry {
  const answer = viewAnswer(row)
  const said = answer ? answerInWords(row, { ...answer, text: answer.text.trim() }).join(' · ') : ''
  return {
    id: row.id,
    label: row.label,
    state: row.state,
    gate: gateOf(row),
    kind: viewKind(row).kind,
    title: row.title,
    excerpt: search.excerpt(row.message),
    run: row.run,
    owner: row.owner,
    ownerId: row.ownerId,
    answer: answer && { kind: answer.kind, by: answer.by, byId: answer.byId, excerpt: search.excerpt(said) },
    createdAt: row.createdAt,
  }
}
