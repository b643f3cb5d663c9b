import { describe, expect, onTestFinished, test } from 'vitest'
import { createSubscriber, startService } from '../../../../../../../tests/support/push.ts'
import { systemClock } from '../../../../platform/clock.ts'
import { createOutbound } from '../../../../platform/outbound.ts'
import { createSender } from '../sender.ts'
import { destinationOf } from './index.ts'
import { createVapid, newVapidKey } from './webpush.ts'

const secret = 'SecretPart0123456789ab'
const vapid = await createVapid(newVapidKey())

const chat = (format, accepted, textOf, extra = {}) => ({
  accepted,
  maxBytes: 2_000,
  open: (url) => ({
    channel: { kind: 'webhook', format, url: `${url}/${secret}`, ...extra },
    shown: ({ json }) => textOf(json),
  }),
})

/** A new kind or format adds a row: how its service accepts, the most text that it takes, and what it would show. */
const kinds = {
  webpush: {
    accepted: { status: 201 },
    maxBytes: 2_000,
    open(url) {
      const { subscription, read } = createSubscriber(`${url}/${secret}`)
      const text = ({ title, body, navigate }) => [title, body, navigate].join('\n')
      return { channel: { kind: 'webpush', subscription }, shown: ({ body }) => text(read(body).notification) }
    },
    failures: [
      [400, { reason: 'BadWebPushTopic' }, 'rejected'],
      [401, { errno: 109, message: 'Invalid bearer token' }, 'vapid_refused'],
      [403, { reason: 'BadJwtToken' }, 'vapid_refused'],
      [400, { reason: 'VapidPkHashMismatch' }, 'push_key_changed'],
      [404, '', 'subscription_gone'],
      [410, { errno: 106 }, 'subscription_gone'],
      [406, '', 'throttled', true],
    ],
  },
  bark: {
    accepted: { body: { code: 200, message: 'success' } },
    maxBytes: 2_000,
    open: (url) => ({
      channel: { kind: 'bark', url: `${url}/${secret}` },
      shown: ({ json }) => [json.title, json.body, json.url].join('\n'),
    }),
    failures: [
      [400, { code: 400, message: 'device key is empty' }, 'rejected'],
      [400, { code: 400, message: `failed to get device token: failed to get [${secret}]` }, 'bark_key_unknown'],
      [500, { code: 500, message: 'push failed: BadDeviceToken' }, 'bark_key_unknown'],
      [500, { code: 500, message: 'push failed: Unregistered' }, 'bark_key_unknown'],
      [500, { code: 500, message: 'push failed: PayloadTooLarge' }, 'too_large'],
      [500, { code: 500, message: 'push failed: ServiceUnavailable' }, 'service_error', true],
      [418, "I'm a teapot", 'bark_needs_password'],
      [200, { code: 400, message: 'request bind failed' }, 'rejected'],
      [200, '<!doctype html><title>Sign in</title>', 'unexpected_reply'],
    ],
  },
  ntfy: {
    accepted: { body: { id: 'abc', event: 'message' } },
    maxBytes: 1_000,
    open: (url) => ({
      channel: { kind: 'ntfy', url: `${url}/${secret}` },
      shown: ({ json }) => [json.title, json.message, json.click].join('\n'),
    }),
    failures: [
      [403, { code: 40301, http: 403, error: 'forbidden' }, 'unauthorized'],
      [429, { code: 42908, http: 429, error: 'limit reached: daily message quota reached' }, 'throttled', true],
    ],
  },
  json: {
    ...chat('json', { status: 204 }, ({ title, body, url }) => [title, body, url].join('\n')),
    maxBytes: 4_000,
    failures: [[404, '', 'unknown_destination']],
  },
  slack: {
    ...chat('slack', { body: 'ok' }, (json) => json.text),
    failures: [
      [400, 'invalid_payload', 'rejected'],
      [403, 'action_prohibited', 'unauthorized'],
      [410, 'channel_is_archived', 'unknown_destination'],
      [200, { ok: false, error: 'invalid_auth' }, 'rejected'],
    ],
  },
  discord: {
    ...chat('discord', { body: { id: '1' } }, (json) => json.content),
    failures: [
      [404, { message: 'Unknown Webhook', code: 10015 }, 'unknown_destination'],
      [429, { message: 'You are being rate limited.', retry_after: 1.5 }, 'throttled', true, 1.5],
    ],
  },
  'paired Telegram': {
    accepted: { body: { ok: true, result: { message_id: 7 } } },
    maxBytes: 4_096,
    open: (url) => ({
      channel: { kind: 'telegram', server: url, token: `1:${secret}`, chatId: 42 },
      shown: ({ json }) => json.text,
    }),
    failures: [
      [401, { ok: false, error_code: 401, description: 'Unauthorized' }, 'telegram_token'],
      [403, { ok: false, error_code: 403, description: 'Forbidden: bot was blocked by the user' }, 'telegram_blocked'],
      [429, { ok: false, error_code: 429, parameters: { retry_after: 9 } }, 'throttled', true, 9],
    ],
  },
  telegram: {
    ...chat('telegram', { body: { ok: true } }, (json) => json.text, { chatId: '42' }),
    failures: [
      [400, { ok: false, error_code: 400, description: 'Bad Request: chat not found' }, 'rejected'],
      [200, { ok: false, description: 'Forbidden' }, 'rejected'],
      [429, { ok: false, error_code: 429, parameters: { retry_after: 35 } }, 'throttled', true, 35],
    ],
  },
  feishu: {
    ...chat('feishu', { body: { code: 0 } }, (json) => json.content.text),
    failures: [
      [200, { code: 9499, msg: 'Bad Request' }, 'rejected'],
      [200, { code: 19021, msg: 'sign match fail' }, 'bot_security'],
      [200, { code: 19022, msg: 'Ip Not Allowed' }, 'bot_security'],
      [200, { code: 19024, msg: 'Key Words Not Found' }, 'bot_security'],
      [200, { code: 11232, msg: 'frequency limited' }, 'throttled', true],
    ],
  },
  dingtalk: {
    ...chat('dingtalk', { body: { errcode: 0 } }, (json) => json.text.content),
    failures: [
      [200, { errcode: 310000, errmsg: 'sign not match' }, 'bot_security'],
      [200, { errcode: 130101, errmsg: 'send too fast' }, 'throttled', true, 600],
      [200, { errcode: 410100, errmsg: 'send too fast' }, 'throttled', true, 600],
      [200, { errcode: 300001, errmsg: 'token is not exist' }, 'rejected'],
      [200, 'hello', 'unexpected_reply'],
    ],
  },
}

describe.each(Object.entries(kinds))('%s', (_name, kind) => {
  async function setUp(allow = ['127.0.0.1']) {
    const service = await startService(kind.accepted)
    onTestFinished(service.close)
    const { channel, shown } = kind.open(service.url)
    const sender = createSender({ outbound: createOutbound({ allow }), clock: systemClock, vapid })
    const notice = { id: 'd1', tag: 'q1', type: 'question', title: 'shop', body: 'Ship it?', language: 'en' }
    const rest = { url: 'https://beckon.example/q/q1', silent: false, expiresAt: Date.now() + 60_000 }
    const send = async (changes = {}) =>
      (await sender.send(destinationOf(channel), { ...notice, ...rest, ...changes })).rejection
    return { service, send, shown: (index = 0) => shown(service.requests[index]) }
  }

  test('it shows the project, the question and the link', async () => {
    const { send, shown } = await setUp()
    expect(await send()).toBeUndefined()
    expect(shown()).toMatch(/^shop\nShip it\?\n.*https:\/\/beckon\.example\/q\/q1$/)
  })

  test.each(['问', '👩‍👩‍👧', '"'])(
    'a long text of %s is cut between characters, and keeps its link',
    async (character) => {
      const { send, shown } = await setUp()
      await send({ body: character.repeat(4_000) })
      const [, body, link] = shown().split('\n')
      expect(Buffer.byteLength(body)).toBeLessThanOrEqual(kind.maxBytes)
      expect(body.replaceAll(character, '')).toMatch(/^…?$/)
      expect(body.length).toBeGreaterThan(300)
      expect(link).toContain('/q/q1')
    },
  )

  test('a fault of the service, throttling and a broken connection may be retried', async () => {
    const { service, send } = await setUp()
    service.replies.push({ status: 503 }, { status: 429, headers: { 'retry-after': '120' } })
    expect(await send()).toMatchObject({ code: 'service_error', retry: true })
    expect(await send()).toMatchObject({ code: 'throttled', retry: true, retryAfterSeconds: 120 })
    service.close()
    expect(await send()).toMatchObject({ code: 'unreachable', retry: true })
  })

  test('one that is too large is sent once more, shorter', async () => {
    const { service, send, shown } = await setUp()
    service.replies.push({ status: 413 })
    expect(await send({ body: 'word '.repeat(300) })).toBeUndefined()
    expect(shown(1).length).toBeLessThan(200)
  })

  test('a redirect is a failure', async () => {
    const { service, send } = await setUp()
    service.replies.push({ status: 302, headers: { location: `${service.url}/next` } })
    expect(await send()).toMatchObject({ code: 'redirected' })
    expect(service.requests).toHaveLength(1)
  })

  test("the service's words are kept without the channel's secret", async () => {
    const { service, send } = await setUp()
    service.replies.push({ status: 400, body: `no such thing as /${secret}` })
    expect((await send()).detail).toBe('HTTP 400 no such thing as /…')
  })

  test('nothing is sent to a private host that is not allowed', async () => {
    const { service, send } = await setUp([])
    expect((await send()).code).toMatch(/^(plain_http|unknown_push_service)$/)
    expect(service.requests).toEqual([])
  })

  test.for(kind.failures)('HTTP %s with %j is read as %s', async ([status, body, code, retry = false, wait]) => {
    const { service, send } = await setUp()
    service.always = { status, body }
    const rejection = await send()
    expect([rejection.code, rejection.retry ?? false, rejection.retryAfterSeconds]).toEqual([code, retry, wait])
    expect(JSON.stringify(rejection)).not.toContain(secret)
  })
})
