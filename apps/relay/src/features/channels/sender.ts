import { storableText } from '@beckon/contract'
import type { Clock } from '../../platform/clock.ts'
import { type Outbound, OutboundError, type OutboundRequest } from '../../platform/outbound.ts'
import type { Destination, Notice, Rejection } from './destination.ts'
import { explainFailure, type Failure } from './failures.ts'
import { retryAfterSeconds } from './http.ts'
import { ChannelRefusal } from './refusals.ts'
import { shorten } from './shorten.ts'
import type { Vapid } from './vapid.ts'

/** `send` and `retract` give undefined if the service accepted the request. What they give holds no secret. */
export type Sender = {
  /** Throws `destination_refused` if the relay would not send there. */
  admit(destination: Destination): Promise<void>
  send(destination: Destination, notice: Notice, signal?: AbortSignal): Promise<Rejection | undefined>
  retract(destination: Destination, tag: string, signal?: AbortSignal): Promise<Rejection | undefined>
}

const maxDetailBytes = 200
const minimalTextBytes = 100

export function createSender({ outbound, clock, vapid }: { outbound: Outbound; clock: Clock; vapid: Vapid }): Sender {
  function refuseUnknownHost({ hostKnown, url }: Destination): Failure | undefined {
    return hostKnown === false && !outbound.allows(url) ? { code: 'unknown_push_service', detail: url.host } : undefined
  }

  async function exchange(
    destination: Destination,
    request: OutboundRequest,
    signal: AbortSignal | undefined,
  ): Promise<Rejection | undefined> {
    const refusal = refuseUnknownHost(destination)
    if (refusal) return refusal
    try {
      const response = await outbound.send(request, signal)
      const rejection = destination.read(response)
      if (!rejection) return undefined
      return {
        retryAfterSeconds: retryAfterSeconds(response, clock.now()),
        ...rejection,
        detail: redact(rejection.detail ?? '', [...destination.secrets, request.headers.authorization?.split(' ')[1]]),
      }
    } catch (error) {
      if (!(error instanceof OutboundError)) throw error
      return { code: error.code, detail: error.detail, retry: error.code === 'timeout' || error.code === 'unreachable' }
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
      if (!refusal) return
      const advice = { en: explainFailure(refusal, 'en').message, 'zh-CN': explainFailure(refusal, 'zh-CN').message }
      throw new ChannelRefusal('destination_refused', advice)
    },
    async send(destination, notice, signal) {
      const attempt = async (version: Notice): Promise<Rejection | undefined> =>
        exchange(destination, await destination.request(version, { now: clock.now(), vapid }), signal)
      const rejection = await attempt(notice)
      if (rejection?.code !== 'too_large') return rejection
      const [title, body] = [shorten(notice.title, minimalTextBytes), shorten(notice.body, minimalTextBytes)]
      return attempt({ ...notice, title, body, icon: undefined, answer: undefined })
    },
    retract: async (destination, tag, signal) =>
      destination.retraction && exchange(destination, destination.retraction(tag), signal),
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
