import { storableText } from '@beckon/contract'
import type { Clock } from '../../../platform/clock.ts'
import {
  type Outbound,
  OutboundError,
  type OutboundRequest,
  type OutboundResponse,
} from '../../../platform/outbound.ts'
import {
  type Destination,
  type Endpoint,
  type Notice,
  type Rejection,
  retryAfterSeconds,
  shorten,
  type Vapid,
} from './destination.ts'
import { type Failure, refusedFor } from './failures.ts'

/** With no `rejection`, the service accepted the request. A rejection holds no secret. */
type Exchanged = { rejection?: Rejection; response?: OutboundResponse }
/** `message` is what a chat made of the notice. */
export type Sent = { rejection?: Rejection; message?: { id: string; takesAnswer: boolean } }

export type Sender = {
  /** Throws `destination_refused` if the relay would not send there. */
  admit(destination: Endpoint): Promise<void>
  send(destination: Destination, notice: Notice, signal?: AbortSignal): Promise<Sent>
  exchange(endpoint: Endpoint, request: OutboundRequest, signal?: AbortSignal): Promise<Exchanged>
}

const maxDetailBytes = 200
const minimalTextBytes = 100

export function createSender({ outbound, clock, vapid }: { outbound: Outbound; clock: Clock; vapid: Vapid }): Sender {
  function refuseUnknownHost({ hostKnown, url }: Endpoint): Failure | undefined {
    return hostKnown === false && !outbound.allows(url) ? { code: 'unknown_push_service', detail: url.host } : undefined
  }

  async function exchange(destination: Endpoint, request: OutboundRequest, signal?: AbortSignal): Promise<Exchanged> {
    const refusal = refuseUnknownHost(destination)
    if (refusal) return { rejection: refusal }
    try {
      const response = await outbound.send(request, signal)
      const rejection = destination.read(response)
      if (!rejection) return { response }
      const detail = redact(rejection.detail ?? '', [
        ...destination.secrets,
        request.headers.authorization?.split(' ')[1],
      ])
      return { rejection: { retryAfterSeconds: retryAfterSeconds(response, clock.now()), ...rejection, detail } }
    } catch (error) {
      if (!(error instanceof OutboundError)) throw error
      const { code, detail } = error
      return { rejection: { code, detail, retry: code === 'timeout' || code === 'unreachable' } }
    }
  }

  return {
    async admit(destination) {
      let refusal = refuseUnknownHost(destination)
      try {
        if (!refusal) await outbound.check(destination.url.href)
      } catch (error) {
        if (!(error instanceof OutboundError)) throw error
        refusal = error
      }
      if (refusal) throw refusedFor('destination_refused', refusal)
    },
    async send(destination, notice, signal) {
      async function attempt(version: Notice): Promise<Sent> {
        const request = await destination.request(version, { now: clock.now(), vapid })
        const { rejection, response } = await exchange(destination, request, signal)
        const id = response && destination.messageIdOf?.(response)
        return {
          rejection,
          message: id ? { id, takesAnswer: Boolean(version.answer ?? version.takesNote) } : undefined,
        }
      }
      const sent = await attempt(notice)
      if (sent.rejection?.code !== 'too_large') return sent
      const [title, body] = [shorten(notice.title, minimalTextBytes), shorten(notice.body, minimalTextBytes)]
      return attempt({ ...notice, title, body, icon: undefined, answer: undefined })
    },
    exchange,
  }
}

/** Services quote the request in their errors: its key, its path, and the signed tokens in it. */
function redact(said: string, secrets: (string | undefined)[]): string {
  let text = said.replace(/eyJ[\w.-]+/g, '…')
  for (const secret of secrets) {
    if (secret) text = text.replaceAll(secret, '…').replaceAll(encodeURIComponent(secret), '…')
  }
  return shorten(storableText(text.replace(/[\s\p{Cc}]+/gu, ' ').trim()), maxDetailBytes)
}
