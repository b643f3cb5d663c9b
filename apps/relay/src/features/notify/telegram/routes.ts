import type { Platform } from '../../../platform/platform.ts'
import { requestOrigin } from '../../../platform/request-origin.ts'
import type { AnswerLinks } from '../../accounts/index.ts'
import type { Questions } from '../../questions/index.ts'
import type { Threads } from '../../steering/index.ts'
import { forReader } from '../channels/failures.ts'
import type { Sender } from '../channels/sender.ts'
import { createChat } from './chat.ts'
import { createPairing } from './pairing.ts'
import { startPolling } from './polling.ts'
import { findPairing } from './store.ts'

type Features = { questions: Questions; threads: Threads; sender: Sender; answerLinks: AnswerLinks }

/** What comes back from Telegram. What goes there is a kind of channel. */
export function mountTelegram(platform: Platform, { questions, threads, sender, answerLinks }: Features): void {
  const { router, db, clock, config } = platform
  const pairing = createPairing(platform, sender)
  startPolling(platform, sender, createChat(platform, { questions, threads, answerLinks, pairing }))

  router.handle('POST /telegram/pairing', ({ caller, body, context }) =>
    forReader(db, { caller, context }, () => pairing.start(caller, body, requestOrigin(context, config))),
  )
  router.handle('GET /telegram/pairing', async ({ caller }) => {
    const found = await db.read((tx) => findPairing(tx, caller.userId, clock.now()))
    return { id: found?.codeHash ?? null, account: found?.account ?? null }
  })
}
