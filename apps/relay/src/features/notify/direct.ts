import { type Channel, quotas, type Reply } from '@beckon/contract'
import { readSettings } from '../../common/settings.ts'
import type { Tx } from '../../db/index.ts'
import type { UserCaller } from '../../platform/caller.ts'
import { notFound, RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import { requireQuestion } from '../questions/index.ts'
import { requireChannel, viewChannel } from './channels/channels.ts'
import type { Reader } from './channels/failures.ts'
import { destinationOf } from './channels/kinds/index.ts'
import { webNotification } from './channels/kinds/webpush.ts'
import type { Sender } from './channels/sender.ts'
import { lockChannels } from './channels/store.ts'
import type { Compose } from './compose.ts'
import { recordHealth } from './dispatcher.ts'
import { queueOwed } from './owed.ts'
import { decide } from './policy.ts'
import { awayFrom } from './presence.ts'
import { findPerson } from './settings.ts'
import { howReached, type Subject, updateSubject } from './subject.ts'

type About = { about: 'question' | 'update'; id: string }

/** The two notifications that do not pass through the outbox. */
export type Direct = {
  sendTest(userId: string, channelId: string, reader: Reader): Promise<Channel>
  /** What an open page raises in place of a push, or null if the user's settings hold it back. */
  forPage(caller: UserCaller, about: About, origin: string): Promise<Reply<'GET /notifications/page'>>
}

const minuteMs = 60_000

export function createDirect({ db, clock, config }: Platform, sender: Sender, compose: Compose): Direct {
  const tests = { since: -Infinity, byUser: new Map<string, number>() }

  function countTest(userId: string): void {
    const now = clock.monotonic()
    if (now >= tests.since + minuteMs) Object.assign(tests, { since: now, byUser: new Map() })
    const count = (tests.byUser.get(userId) ?? 0) + 1
    tests.byUser.set(userId, count)
    if (!config.quotas || count <= quotas.channelTestsPerMinute) return
    const message = `That is over the limit of ${quotas.channelTestsPerMinute} test notifications a minute. Wait a moment.`
    throw new RelayError('rate_limited', message, { retryAfterSeconds: (tests.since + minuteMs - now) / 1000 })
  }

  async function pageSubject(tx: Tx, caller: UserCaller, { about, id }: About): Promise<Subject | undefined> {
    if (about === 'update') {
      const found = await updateSubject(tx, id, caller.userId)
      if (!found) throw notFound('update')
      return found.update.stall && found.update.inbox !== 'waiting' ? undefined : found
    }
    const question = await requireQuestion(tx, caller, id)
    const reached = question.state === 'open' && (await howReached(tx, question, { id: caller.userId, isUser: true }))
    return reached ? { type: about, question, ...reached } : undefined
  }

  return {
    async sendTest(userId, channelId, { language, sessionId }) {
      const now = clock.now()
      const channel = await db.read((tx) => requireChannel(tx, userId, channelId))
      if (channel.dropped) return viewChannel(channel, { language, sessionId })
      countTest(userId)
      const { ownerId, origin } = channel
      const reader = { ownerId, language, hideContent: false }
      const notice = await compose({
        id: newId(now),
        subject: { type: 'test' },
        origin,
        channel,
        silent: false,
        expiresAt: now + 10 * minuteMs,
        ...reader,
      })
      const { rejection } = await sender.send(destinationOf(channel.config), notice)
      const tested = await db.write(async (tx) => {
        await lockChannels(tx, ownerId)
        const row = await recordHealth(tx, channel, { rejection, now: clock.now() })
        if (!rejection) await queueOwed(tx, row, clock.now())
        return row
      })
      return viewChannel(tested, { language, sessionId })
    },

    async forPage(caller, about, origin) {
      const now = clock.now()
      const { subject, person, awayAt, language } = await db.read(async (tx) => {
        const subject = await pageSubject(tx, caller, about)
        const person = await findPerson(tx, caller.userId)
        const awayAt = subject && person && (await awayFrom(tx, subject, person))
        return { subject, person, awayAt, ...(await readSettings(tx, caller.userId)) }
      })
      const delivery = { purpose: subject?.type === 'stall' ? subject.type : about.about, createdAt: now }
      const decision = decide({ now, delivery, person, awayAt, channel: { desktop: true, canBeSilent: true } })
      if (decision.action === 'wait' && decision.reason === 'at_desk') {
        return { notification: null, askAgainMs: decision.until - now }
      }
      if (!subject || !person || decision.action !== 'send') return { notification: null }
      const reader = { ownerId: person.id, language, hideContent: person.settings.hideContent }
      const notice = await compose({ id: about.id, subject, origin, silent: false, expiresAt: now, ...reader })
      return { notification: webNotification(notice) }
    },
  }
}
