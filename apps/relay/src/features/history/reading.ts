import type { HistoryEntry, Question } from '@beckon/contract'
import { answerLines } from '@beckon/contract/content'
import { formLines } from '@beckon/contract/form'
import { teamIdsOf } from '../../common/visibility-store.ts'
import type { Row, Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { cutPage } from '../../platform/page.ts'
import type { Platform } from '../../platform/platform.ts'
import { loadQuestions, viewAnswer, viewKind, viewQuestions, withoutInput } from '../questions/index.ts'
import { createScan, idsOf, type Match, type Scope } from './scan.ts'
import { parseSearch, type Search } from './search.ts'
import { projectsOf } from './store.ts'

/** A search that has found little returns what it has after this many windows, well before any proxy gives up. */
const windowsPerPage = 100
const maxProjects = 1_000

export type Reading = {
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
      const matches: Match[] = []
      let unscanned: string | null = null
      let windows = 0
      for await (const window of scan(scope, cursor)) {
        matches.push(...window.matches)
        unscanned = window.next
        if (matches.length >= limit || cutPage(matches, limit).next || ++windows === windowsPerPage) break
      }
      const { entries, next } = cutPage(matches, limit)
      const rows = await db.read((tx) => loadQuestions(tx, scope.caller, idsOf(entries)))
      const search = parseSearch(scope.filter.search)
      return { items: rows.map((row) => viewEntry(withoutInput(row), search)), next: next ?? unscanned }
    },

    async *everything(scope) {
      const { caller } = scope
      for await (const { matches } of scan(scope)) {
        yield db.read(async (tx) =>
          viewQuestions(tx, caller, (await loadQuestions(tx, caller, idsOf(matches))).map(withoutInput), clock.now()),
        )
      }
    },
  }
}

export async function listProjects(tx: Tx, { userId }: UserCaller, teamId: string | undefined): Promise<string[]> {
  const projects = teamId ? [] : await projectsOf(tx, 'questions', userId, maxProjects)
  for (const recipientId of teamId ? [teamId] : [userId, ...(await teamIdsOf(tx, userId))]) {
    projects.push(...(await projectsOf(tx, 'recipients', recipientId, maxProjects)))
  }
  return [...new Set(projects)].sort(new Intl.Collator('en').compare)
}

function viewEntry(row: Row<'questions'>, search: Search): HistoryEntry {
  const answer = viewAnswer(row)
  const said = answer
    ? [
        ...formLines(row.fields ?? [], answer.values),
        ...answerLines(row, { ...answer, text: answer.text.trim() }),
      ].join(' · ')
    : ''
  return {
    id: row.id,
    label: row.label,
    state: row.state,
    kind: viewKind(row).kind,
    title: row.title,
    excerpt: search.excerpt(row.message),
    run: row.run,
    owner: row.owner,
    answer: answer && { kind: answer.kind, by: answer.by, excerpt: search.excerpt(said) },
    createdAt: row.createdAt,
  }
}
