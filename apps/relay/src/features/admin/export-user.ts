import { limits } from '@beckon/contract'
import { readSettings } from '../../common/settings-store.ts'
import type { Database } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { fromCursor } from '../../platform/cursor.ts'
import { listPasskeys, listTokens, readMe, viewPasskey, viewSessions } from '../accounts/index.ts'
import { chunksOf } from '../attachments/index.ts'
import { listChannels, readNotificationSettings } from '../notify/index.ts'
import { pageOfQuestions } from '../questions/index.ts'
import { readEscalation } from '../teams/index.ts'
import { answersToOthers, attachmentsOf, type Batch, ownedBy, ownRuns, ownThreadEntries } from './store.ts'

/** One JSON document, written piece by piece. It holds no secret: no hash, token, cookie or channel key. */
export async function* exportUser(db: Database, caller: UserCaller, now: number): AsyncGenerator<string> {
  const { userId } = caller
  const head = await db.read(async (tx) => ({
    exportedAt: now,
    user: await readMe(tx, userId, now),
    settings: await readSettings(tx, userId),
    notifications: await readNotificationSettings(tx, userId),
    escalation: await readEscalation(tx, userId),
    channels: await listChannels(tx, userId),
    tokens: await listTokens(tx, userId),
    passkeys: (await listPasskeys(tx, userId)).map(viewPasskey),
    browsers: await viewSessions(tx, caller, now),
  }))
  const lists = {
    questions: questions(db, caller, now),
    answersToOthers: records(db, userId, answersToOthers),
    runs: records(db, userId, ownRuns),
    updates: records(db, userId, ownThreadEntries('updates')),
    notes: records(db, userId, ownThreadEntries('notes')),
  }

  yield JSON.stringify(head).slice(0, -1)
  for (const [name, items] of Object.entries(lists)) {
    yield `,\n"${name}":[`
    let separator = '\n'
    for await (const item of items) {
      yield separator + JSON.stringify(item)
      separator = ',\n'
    }
    yield ']'
  }
  yield ',\n"attachments":['
  yield* attachments(db, userId)
  yield ']}\n'
}

async function* questions(db: Database, caller: UserCaller, now: number): AsyncGenerator<object> {
  let cursor: string | undefined
  do {
    const filter = { after: fromCursor(cursor), limit: limits.page }
    const page = await db.read((tx) =>
      pageOfQuestions(tx, caller, { ...filter, where: ownedBy(tx, caller.userId) }, now),
    )
    yield* page.items
    cursor = page.next ?? undefined
  } while (cursor)
}

async function* records(db: Database, userId: string, batch: Batch): AsyncGenerator<object> {
  let afterId: string | undefined = ''
  while (afterId !== undefined) {
    const from: string = afterId
    const rows = await db.read((tx) => batch(tx, userId, from))
    yield* rows
    afterId = rows.at(-1)?.id
  }
}

/** A chunk at a time, so that no file is held whole. */
async function* attachments(db: Database, userId: string): AsyncGenerator<string> {
  for (const [index, attachment] of (await db.read((tx) => attachmentsOf(tx, userId))).entries()) {
    yield `${index > 0 ? ',' : ''}\n${JSON.stringify(attachment).slice(0, -1)},"base64":"`
    let rest: Buffer = Buffer.alloc(0)
    for await (const chunk of chunksOf(db, attachment.id)) {
      const bytes = Buffer.concat([rest, chunk])
      // Pieces of base64 join up only if each stands for a multiple of three bytes.
      const end = bytes.length - (bytes.length % 3)
      rest = bytes.subarray(end)
      yield bytes.toString('base64', 0, end)
    }
    yield `${rest.toString('base64')}"}`
  }
}
