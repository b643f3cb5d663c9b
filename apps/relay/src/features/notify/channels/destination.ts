import type { Channel, ChannelOptions, Settings } from '@beckon/contract'
import type { OutboundRequest, OutboundResponse } from '../../../platform/outbound.ts'
import type { Failure } from './failures.ts'
import type { Vapid } from './vapid.ts'

export type Language = Settings['language']

/** One notification, before any service's format. Its title and body are plain text, and may hold an agent's words. */
export type Notice = {
  /** Stays the same across the attempts of one delivery. */
  id: string
  /** Notices with one tag replace each other, where the service can. */
  tag: string
  type: 'question' | 'reminder' | 'update' | 'stall' | 'summary' | 'test' | 'drop_notice' | 'account'
  title: string
  body: string
  /** Follows the body, and stays whole if that is cut. Only for a kind that can take answers with no sign-in. */
  footer?: string
  url: string
  language: Language
  silent: boolean
  /** When it is no longer worth showing. */
  expiresAt: number
  questionId?: string
  project?: string
  icon?: string
  /** How many questions wait for the user. */
  badge?: number
  /** What became of the question, once it has closed. */
  outcome?: string
  /** Present only if the title and body hold the whole question, and it may be answered from a notification. */
  answer?: {
    /** Every option, or none if they do not suit buttons. */
    buttons: string[]
    /** Whether several may be chosen. Only a chat gets buttons for that. */
    multiple?: boolean
    reply: string
    failed: string
    /** How an app with no sign-in posts the answer. */
    request?: { url: string; authorization: string }
  }
}

export type Sending = { now: number; vapid: Vapid }

/** A failure with `retry` may pass by itself. Any other needs a person. */
export type Rejection = Failure & { retry?: boolean; retryAfterSeconds?: number }

/** A service that the relay makes requests of. */
export type Endpoint = {
  /** Where requests go. */
  url: URL
  /** Struck from whatever the service says before that is stored. */
  secrets: (string | undefined)[]
  /** False if the host must be named in `BECKON_OUTBOUND_ALLOW` even though it is public. */
  hostKnown?: boolean
  /** Gives undefined if the service accepted the request. */
  read(response: OutboundResponse): Rejection | undefined
}

/** What every kind of channel is, once its settings have been read. It does no input or output of its own. */
export type Destination = Endpoint & {
  /** The service's name, as people know it. */
  service: string
  /** Tells this destination from any other. */
  identity: string
  options: ChannelOptions
  /** What the form of its address can show again, since it is no secret. */
  form?: Channel['form']
  /** Whether a notification can arrive without a sound. */
  canBeSilent: boolean
  /** True if a notice makes no sound while another with its tag is showing. */
  replacesSilently?: boolean
  /**
   * Only for a kind that can take answers with no sign-in, by an answer link or in a chat. True if reading what the
   * service is sent is not enough to answer.
   */
  answersByDefault?: boolean
  /** Only for a chat in which the user answers: the id that it gave an accepted message, which is then its tag. */
  messageIdOf?(response: OutboundResponse): string | undefined
  request(notice: Notice, sending: Sending): OutboundRequest | Promise<OutboundRequest>
  /** Takes the notice with that tag off the device. A chat changes it instead, to `closed` if there is one. */
  retraction?(tag: string, closed?: Notice): OutboundRequest
}
