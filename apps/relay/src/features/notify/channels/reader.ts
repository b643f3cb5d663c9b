import { languageHeader, Settings } from '@beckon/contract'
import type { Context } from 'hono'
import { readSettings } from '../../../common/settings-store.ts'
import type { Database } from '../../../db/index.ts'
import type { UserCaller } from '../../../platform/caller.ts'
import { RelayError } from '../../../platform/errors.ts'
import type { Language } from './destination.ts'
import { ChannelRefusal } from './refusals.ts'

/** Whom a channel is described to. */
export type Reader = { language: Language; sessionId?: string }

/** Does a request's work, with all advice about channels in the language of the screen that made it. */
export async function forReader<Result>(
  db: Database,
  { caller, context }: { caller: UserCaller; context: Context },
  work: (reader: Reader) => Promise<Result>,
): Promise<Result> {
  // The stored language is that of the device which was opened last, and this may be another.
  const language =
    Settings.shape.language.safeParse(context.req.header(languageHeader) ?? '').data ??
    (await db.read((tx) => readSettings(tx, caller.userId))).language
  try {
    return await work({ language, sessionId: caller.sessionId })
  } catch (error) {
    throw error instanceof ChannelRefusal ? new RelayError(error.code, error.advice[language]) : error
  }
}
