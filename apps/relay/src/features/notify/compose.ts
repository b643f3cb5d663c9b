import { createHmac } from 'node:crypto'
import { apiBase } from '@beckon/contract'
import { isRestricted } from '@beckon/contract/votes'
import type { RelayConfig } from '../../config/index.ts'
import { loadKey } from '../../db/index.ts'
import { hashSecret, newSecret } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'
import type { AnswerLinks } from '../accounts/index.ts'
import type { Notice } from './channels/destination.ts'
import type { ChannelRow } from './channels/store.ts'
import { strings } from './strings.ts'
import type { Subject } from './subject.ts'
import type { MaskedWord, Reader } from './wording.ts'

/** All that was read from the database for one notification. */
export type Draft = Reader &
  Pick<Notice, 'id' | 'silent' | 'expiresAt' | 'badge'> & {
    subject: Subject
    /** In place of the question's id. */
    tag?: string | null
    /** Where the app was open when the channel was added. */
    origin: string | null
    /** A user's own channel, which may take answers with no sign-in. */
    channel?: Pick<ChannelRow, 'id' | 'answering'> | undefined
  }

export type Compose = (draft: Draft) => Promise<Notice>

export function createCompose(config: RelayConfig, answerLinks: AnswerLinks, icons: Icons): Compose {
  let wording: Promise<MaskedWord> | undefined
  return async (draft) => {
    // It brings a Markdown parser and the masker, which a relay with no channels never needs.
    wording ??= import('./wording.ts').then(({ createMaskedWording }) => createMaskedWording())
    const word = await wording
    const { id, subject, language, silent, expiresAt, badge, channel, inChat } = draft
    const origin = config.publicUrl ?? draft.origin ?? `http://localhost:${config.port}`
    const footer = channel?.answering === 'signed_out' ? `\n\n${strings[language].answeringOff}` : undefined
    const notice = {
      id,
      tag: id,
      type: subject.type === 'gate_ended' ? ('update' as const) : subject.type,
      language,
      silent,
      expiresAt,
      badge,
      footer,
      ...(await word(subject, draft)),
    }
    const iconUrl = (icon: string | undefined): string | undefined =>
      icon && !draft.hideContent ? origin + icons.pathOf(icon) : undefined

    const takesReplies = inChat && channel?.answering === 'on'
    if ('held' in subject) return { ...notice, url: `${origin}/` }
    if (subject.type === 'receipt')
      return { ...notice, url: `${origin}/agents/${subject.runId}`, takesNote: takesReplies }
    if (subject.type === 'account') {
      return { ...notice, url: `${origin}/${subject.event.action === 'launch.failed' ? 'agents' : 'settings/account'}` }
    }
    if ('update' in subject) {
      const { run, update } = subject
      // A note cannot answer a prompt at the terminal, and a hidden report does not say whose it is.
      const isOver = update.stall === 'turn_ended' || update.stall === 'error'
      const takesNote = takesReplies && !draft.hideContent && isOver && !run.context.missing?.includes('wake')
      const path = update.stall ? `/r/${update.id}` : `/agents/${run.id}`
      return { ...notice, tag: update.id, url: origin + path, icon: iconUrl(run.context.icon), takesNote }
    }
    if (!('question' in subject)) return { ...notice, url: `${origin}/settings/notifications` }

    const { question } = subject
    const url = `${origin}/q/${question.id}`
    // It has a tag of its own, or it would be cleared with the question's notifications.
    if (subject.type === 'gate_ended') return { ...notice, url }
    const plain = {
      ...notice,
      tag: draft.tag ?? question.id,
      questionId: question.id,
      url,
      icon: iconUrl(question.run?.icon),
    }
    if (inChat) return takesReplies ? plain : { ...plain, answer: undefined }
    if (channel?.answering !== 'on' || question.kind !== 'question' || isRestricted(question)) return plain

    const grant = await answerLinks.issue({ userId: draft.ownerId, channelId: channel.id, question })
    const request = { url: `${origin}${apiBase}/questions/${question.id}/answer`, authorization: `Link ${grant}` }
    return { ...plain, url: `${url}#link=${grant}`, answer: notice.answer && { ...notice.answer, request } }
  }
}

export type Icons = {
  pathOf(attachmentId: string): string
  /** The attachment that the end of such a path names, if its signature holds. */
  idOf(grant: string): string | undefined
}

/** A phone fetches a notification's icon with no credential, so the address is signed. It never varies, for Bark's cache. */
export async function createIcons({ db }: Platform): Promise<Icons> {
  const key = await loadKey(db, 'icons', newSecret)
  const grantFor = (id: string): string => `${id}.${createHmac('sha256', key).update(id).digest('hex').slice(0, 32)}`

  return {
    pathOf: (id) => `${apiBase}/notifications/icons/${grantFor(id)}`,
    idOf(grant) {
      const [id = ''] = grant.split('.')
      // Hashes are compared, so that the time taken says nothing of the signature.
      return hashSecret(grant) === hashSecret(grantFor(id)) ? id : undefined
    },
  }
}
