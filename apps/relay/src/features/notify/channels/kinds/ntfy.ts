import { type NewNtfyChannel, parseWebUrl } from '@beckon/contract'
import {
  asGoWrites,
  basicAuthorization,
  credentialsOf,
  type Destination,
  membersOf,
  type Notice,
  postJson,
  readStatus,
  secretsOf,
  shorten,
} from '../destination.ts'
import { invalidChannel } from '../failures.ts'

/**
 * ntfy.sh hands iOS the whole message in one payload, and APNs discards a payload of over 4,096 bytes. It repeats the
 * title and 100 bytes of the text, and adds fields of its own, for which this leaves room.
 */
const maxPayloadBytes = 3_200
const maxMessageBytes = 1_000
const maxActions = 3

export function ntfy(channel: NewNtfyChannel): Destination {
  const pasted = parseWebUrl(channel.url)
  const segments = pasted?.pathname.split('/').filter(Boolean) ?? []
  const topic = segments.pop()
  if (!pasted || !topic || !/^[\w-]{1,64}$/.test(topic)) {
    throw invalidChannel('no_topic')
  }
  // JSON is published to the server's root, not to the topic.
  const url = new URL(`${[pasted.origin, ...segments].join('/')}/${pasted.search}`)
  const headers = authorization(channel, pasted)

  return {
    service: 'ntfy',
    url,
    identity: `${url.host}${url.pathname}${topic}`,
    secrets: [topic, channel.token, channel.password, ...secretsOf(pasted)],
    options: {},
    canBeSilent: true,
    answersByDefault: false,
    replacesSilently: true,
    request(notice) {
      const { tag, title, icon, type, silent, footer = '' } = notice
      const priority = silent ? 2 : type === 'update' ? 3 : 4
      const fields = { topic, sequence_id: tag, title, priority, click: notice.url, icon }
      const actions = actionsOf(notice)
      // There the actions are JSON within JSON.
      const size = Buffer.byteLength(asGoWrites([fields, title, notice.body, asGoWrites(actions ?? [])]))
      if (actions && size <= maxPayloadBytes) {
        return postJson(url, JSON.stringify({ ...fields, message: notice.body, actions }), headers)
      }
      const message: string = JSON.parse(shorten(notice.body, maxMessageBytes, (body) => asGoWrites(body + footer)))
      return postJson(url, JSON.stringify({ ...fields, message }), headers)
    },
    retraction: (tag) => ({ url: new URL(`${topic}/${tag}/clear${url.search}`, url).href, method: 'PUT', headers }),
    read(response) {
      const rejection = readStatus(response, membersOf(response).error)
      return rejection ?? (/^\s*</.test(response.body) ? { code: 'unexpected_reply' } : undefined)
    },
  }
}

function authorization({ token, username, password }: NewNtfyChannel, pasted: URL): Record<string, string> {
  if (token && !/^[!-~]+$/.test(token.trim())) throw invalidChannel('token')
  if (token) return { authorization: `Bearer ${token.trim()}` }
  if (Boolean(username) !== Boolean(password)) throw invalidChannel('half_credentials')
  return username && password ? { authorization: basicAuthorization(username, password) } : credentialsOf(pasted)
}

function actionsOf({ answer }: Notice): object[] | undefined {
  if (!answer?.request || answer.buttons.length === 0 || answer.buttons.length > maxActions) return undefined
  const { url, authorization } = answer.request
  return answer.buttons.map((label, index) => ({
    action: 'http',
    label,
    url,
    method: 'POST',
    headers: { Authorization: authorization, 'Content-Type': 'application/json' },
    body: JSON.stringify({ choices: [index] }),
    clear: true,
  }))
}
