import { createDecipheriv, createECDH, createHmac, createPublicKey } from 'node:crypto'
import { parseBarkUrl } from '@beckon/contract'
import { decodeJwt, jwtVerify } from 'jose'
import { describe, expect, test } from 'vitest'
import { createSubscriber, decryptPush } from '../../../../../../../tests/support/push.ts'
import { asGoWrites } from '../destination.ts'
import { encryptForBark } from './bark.ts'
import { destinationOf } from './index.ts'
import { createVapid, newVapidKey } from './webpush.ts'

const key = 'ExampleDeviceKey123456'
const bytes = (text) => Buffer.from(text, 'base64url')
const notice = {
  id: 'd1',
  tag: 'q1',
  type: 'question',
  title: 'shop',
  body: 'Ship it?',
  url: 'https://beckon.example/q/q1',
  language: 'en',
  silent: false,
  expiresAt: Date.now() + 60_000,
}

/** The request that a channel would make. Nothing is sent. */
async function requestOf(channel, changes = {}, { now = Date.now(), vapid = undefined } = {}) {
  const sending = { now, vapid: vapid ?? (await createVapid(newVapidKey())) }
  const request = await destinationOf(channel).request({ ...notice, ...changes }, sending)
  return { ...request, json: typeof request.body === 'string' ? JSON.parse(request.body) : undefined }
}

describe('Web Push', () => {
  const at = (endpoint) => ({ kind: 'webpush', subscription: createSubscriber(endpoint).subscription })
  const tokenOf = ({ headers }) => headers.authorization.match(/^vapid t=(.+), k=/)[1]

  test("the stand-in that reads the relay's pushes decrypts the example of RFC 8291", () => {
    const receiver = createECDH('prime256v1')
    receiver.setPrivateKey(bytes('q1dXpw3UpT5VOmu_cf_v6ih07Aems3njxI-JWgLcM94'))
    const body = bytes(
      'DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN',
    )
    expect(decryptPush(body, receiver, bytes('BTBZMqHH6r4Tts7J_aSIgg'))).toBe(
      'When I grow up, I want to be a watermelon',
    )
  })

  test('the payload is declarative, with the badge in both places', async () => {
    const { subscription, read } = createSubscriber('https://web.push.apple.com/abc')
    expect(read((await requestOf({ kind: 'webpush', subscription }, { badge: 2 })).body)).toEqual({
      web_push: 8030,
      app_badge: 2,
      notification: {
        title: 'shop',
        body: 'Ship it?',
        navigate: notice.url,
        lang: 'en',
        tag: 'q1',
        silent: false,
        data: {},
        app_badge: 2,
      },
    })
  })

  test("Apple gets no Topic, others get 32 characters, and Windows' query is kept", async () => {
    expect((await requestOf(at('https://web.push.apple.com/abc'))).headers).not.toHaveProperty('topic')
    const windows = 'https://wns2-par02p.notify.windows.com/w/?token=Aw%2bB%3d'
    const { url, headers } = await requestOf(at(windows), { expiresAt: 0 })
    expect(url).toBe(windows)
    expect(headers).toMatchObject({ topic: expect.stringMatching(/^[\w-]{32}$/), ttl: '1', urgency: 'high' })
  })

  test('the token is signed by the key that is sent with it, and is reused for hours', async () => {
    const vapid = await createVapid(newVapidKey())
    const channel = at('https://web.push.apple.com/abc')
    const after = async (hours) => tokenOf(await requestOf(channel, {}, { vapid, now: Date.now() + hours * 3_600_000 }))
    const [x, y] = [1, 33].map((start) => bytes(vapid.publicKey).toString('base64url', start, start + 32))
    const publicKey = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } })
    const token = await after(0)
    const { payload } = await jwtVerify(token, publicKey, { audience: 'https://web.push.apple.com' })
    expect(payload.exp - Date.now() / 1000).toBeLessThan(24 * 3600)
    expect(await after(2)).toBe(token)
    expect(await after(11)).not.toBe(token)
  })

  test.each([
    ['https://box.tail1234.ts.net:8443/q/1', 'https://box.tail1234.ts.net'],
    ['https://localhost/q/1', 'mailto:beckon@example.com'],
    ['https://nas.local/q/1', 'mailto:beckon@example.com'],
    ['https://192.168.1.2/q/1', 'mailto:beckon@example.com'],
    ['http://127.0.0.1:7337/q/1', 'mailto:beckon@example.com'],
  ])('an app at %s signs as %s, which Apple takes', async (url, subject) => {
    expect(decodeJwt(tokenOf(await requestOf(at('https://web.push.apple.com/abc'), { url }))).sub).toBe(subject)
  })

  test.each([
    ['https://fcm.googleapis.com/fcm/send/a', true],
    ['https://updates.push.services.mozilla.com/wpush/v2/a', true],
    ['https://web.push.apple.com/a', true],
    ['https://fcm.googleapis.com:8443/a', false],
    ['https://fcm.googleapis.com.evil.example/a', false],
    ['https://evil.example/x.push.apple.com', false],
  ])('that %s is a known service is %s', (endpoint, known) => {
    expect(destinationOf(at(endpoint)).hostKnown).toBe(known)
  })
})

describe('Bark', () => {
  const bark = (extra) => ({ kind: 'bark', url: `https://api.day.app/${key}`, ...extra })

  test.each([
    [key, undefined, 'https://api.day.app', key],
    [` https://api.day.app/${key}/ \n`, undefined, 'https://api.day.app', key],
    [`api.day.app/${key}`, undefined, 'https://api.day.app', key],
    [
      `https://api.day.app/${key}/Title/Subtitle/这里改成你自己的推送内容?sound=bell`,
      undefined,
      'https://api.day.app',
      key,
    ],
    ['https://api.day.app/mine/AMuchLongerTitle', undefined, 'https://api.day.app', 'mine'],
    [`https://api.day.app/mcp/${key}`, undefined, 'https://api.day.app', key],
    [`http://nas.lan:8080/tools/bark/${key}/Body Text`, undefined, 'http://nas.lan:8080/tools/bark', key],
    ['https://me:pw@bark.example/bark/my-phone', undefined, 'https://me:pw@bark.example/bark', 'my-phone'],
    [`https://bark.example/push?device_key=${key}`, undefined, 'https://bark.example', key],
    ['https://bark.example/push', key, 'https://bark.example', key],
    ['https://bark.example/a-long-prefix/', 'k1', 'https://bark.example/a-long-prefix', 'k1'],
  ])('%j with the key %s is the server %s', (pasted, given, server, found) => {
    expect(parseBarkUrl(pasted, given)).toMatchObject({ server, key: found })
  })

  test.each([
    ['cbc', '1234567890123456', '1234567890123456', '+aPt5cwN9GbTLLSFri60l3h1X00u/9j1FENfWiTxhNHVLGU+XoJ15JJG5W/d/yf0'],
    ['cbc', '1234567890123456', '1111111111111111', 'd3QhjQjP5majvNt5CjsvFWwqqj2gKl96RFj5OO+u6ynTt7lkyigDYNA3abnnCLpr'],
    [
      'gcm',
      '12345678901234567890123456789012',
      '123456789012',
      '+9CfgWY449vFMEvhomFKcD6cZZsKnNlWM8Nq/4icwMIT3ccCV+Rg1TX3ITi9Lbb+iCpkXAw=',
    ],
  ])('%s with the key %s and the IV %s gives the known ciphertext', (mode, secret, iv, ciphertext) => {
    expect(encryptForBark('{"body": "test", "sound": "birdsong"}', { mode, key: secret }, iv)).toBe(ciphertext)
  })

  test('an encrypted push shows the server only the key and the id, and has a fresh IV', async () => {
    const channel = bark({ encryption: { mode: 'cbc', key: '1234567890123456' } })
    const { json } = await requestOf(channel)
    expect(Object.keys(json)).toEqual(['device_key', 'id', 'ciphertext', 'iv'])
    const decipher = createDecipheriv('aes-128-cbc', '1234567890123456', json.iv)
    const inner = JSON.parse(decipher.update(json.ciphertext, 'base64', 'utf8') + decipher.final('utf8'))
    expect(inner).toMatchObject({ id: 'q1', body: 'Ship it?', url: notice.url })
    expect((await requestOf(channel)).json.iv).not.toBe(json.iv)
    expect((await requestOf(bark({ encryption: { mode: 'gcm', key: '1234567890123456' } }))).json.iv).toHaveLength(12)
  })

  test('its options and Basic credentials reach the request, from the pasted URL too', async () => {
    const url = `https://me:p%40ss@bark.example/${key}?sound=bell&group=old`
    const request = await requestOf(
      bark({ url, group: 'work', level: 'timeSensitive', icon: 'https://i.example/a.png' }),
    )
    expect(request).toMatchObject({
      url: 'https://bark.example/push',
      headers: { authorization: `Basic ${btoa('me:p@ss')}` },
      json: { device_key: key, sound: 'bell', group: 'work', level: 'timeSensitive', icon: 'https://i.example/a.png' },
    })
  })

  test.each([
    ['url', { url: notice.url }],
    ['copy', { copy: notice.url, autoCopy: '1' }],
    ['none', { action: 'none' }],
  ])('the tap action %s is sent alone', async (action, tap) => {
    const { device_key, id, title, body, group, ...rest } = (await requestOf(bark({ action }))).json
    expect(rest).toEqual(tap)
  })

  test("characters that Bark's server escapes count as it will write them", async () => {
    expect((await requestOf(bark(), { body: '<'.repeat(1_900) })).json.body.length).toBeLessThan(2_000 / 6)
  })
})

describe('ntfy', () => {
  test.each([
    [{ token: 'tk_abc' }, 'Bearer tk_abc'],
    [{ username: 'me', password: 'pw' }, `Basic ${btoa('me:pw')}`],
    [{ url: 'https://me:pw@ntfy.example/base/alerts/' }, `Basic ${btoa('me:pw')}`],
  ])("with %j it publishes to the server's root, and clears by id", async (extra, authorization) => {
    const channel = { kind: 'ntfy', url: 'https://ntfy.example/base/alerts', ...extra }
    const headers = { authorization }
    const json = { topic: 'alerts', sequence_id: 'q1' }
    expect(await requestOf(channel)).toMatchObject({ url: 'https://ntfy.example/base/', headers, json })
    const url = 'https://ntfy.example/base/alerts/q1/clear'
    expect(destinationOf(channel).retraction('q1')).toEqual({ method: 'PUT', url, headers })
  })

  const grant = 'g'.repeat(260)
  const request = {
    url: `https://${'h'.repeat(40)}.example/api/v1/questions/q1/answer`,
    authorization: `Link ${grant}`,
  }
  const answer = { buttons: ['Yes', 'No', 'Later'], request }
  test.each([
    ['a long text', { body: '问'.repeat(4_000) }, 0],
    ['a text that Go escapes', { body: '<&>'.repeat(2_000), title: '<'.repeat(100) }, 0],
    ['three buttons', { body: '问'.repeat(60), answer }, 3],
    ['three buttons and such a text', { body: '<'.repeat(200), title: '<'.repeat(50), answer }, 0],
  ])('with %s, what ntfy.sh makes of it for iOS fits in 4,096 bytes', async (_what, changes, buttons) => {
    const channel = { kind: 'ntfy', url: `https://ntfy.sh/${'t'.repeat(64)}` }
    const { json } = await requestOf(channel, { url: `${notice.url}#link=${grant}`, ...changes })
    const own = { id: 'x'.repeat(12), time: '1800000000', event: 'message', tags: '', content_type: '', encoding: '' }
    const aps = { 'mutable-content': 1, alert: { title: json.title, body: json.message.slice(0, 100) } }
    expect(
      Buffer.byteLength(asGoWrites({ ...json, ...own, actions: asGoWrites(json.actions ?? []), aps })),
    ).toBeLessThan(4_000)
    expect(json.actions?.length ?? 0).toBe(buttons)
  })
})

describe('webhooks', () => {
  const hook = (url, extra) => ({ kind: 'webhook', url, ...extra })
  const hostile = {
    title: '@here',
    body: '<!channel> <@U1> @everyone <at user_id="all">x</at> [a](https://evil.example)',
  }

  test.each([
    ['https://hooks.slack.com/services/T/B/x', 'Slack', /<|@\w/],
    ['https://discord.com/api/webhooks/1/x', 'Discord', /@\w|[^\\][<[]/],
    ['https://api.telegram.org/bot1:x?chat_id=7', 'Telegram', /@\w|parse_mode/],
    ['https://open.feishu.cn/open-apis/bot/v2/hook/x', 'Feishu', /<at|@\w/],
    ['https://oapi.dingtalk.com/robot/send?access_token=x', 'DingTalk', /@\w|"at"/],
  ])('%s is told to be %s, and mentions nobody', async (url, service, mention) => {
    expect(destinationOf(hook(url)).service).toBe(service)
    expect((await requestOf(hook(url), hostile)).body.replace('"parse":[]', '')).not.toMatch(mention)
  })

  test('Slack is asked to leave the text as it is', async () => {
    const { json } = await requestOf(hook('https://hooks.slack.com/services/T/B/x'), { body: '5 *1024* _a_' })
    expect(json).toMatchObject({ mrkdwn: false, text: expect.stringContaining('5 *1024* _a_') })
  })

  test('Discord is asked to report the outcome and to ping nobody', async () => {
    const { url, json } = await requestOf(hook('https://discord.com/api/webhooks/1/x'))
    expect([url, json.allowed_mentions]).toEqual(['https://discord.com/api/webhooks/1/x?wait=true', { parse: [] }])
  })

  test("Feishu's and DingTalk's signatures match the known ones", async () => {
    const then = { now: 1_599_360_473_000 }
    const feishu = await requestOf(hook('https://open.feishu.cn/x', { secret: 'demo' }), {}, then)
    expect(feishu.json).toMatchObject({ timestamp: '1599360473', sign: 'l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8=' })
    const dingtalk = await requestOf(
      hook('https://oapi.dingtalk.com/x?access_token=t', { secret: 'SECdemo' }),
      {},
      then,
    )
    const sign = encodeURIComponent('tGWkA5eQOQNCNPDgphtxIoNLO+/gD8Lcb705KQoRzeY=')
    expect(dingtalk.url).toBe(`https://oapi.dingtalk.com/x?access_token=t&timestamp=1599360473000&sign=${sign}`)
  })

  test.each([
    ['hunter2', 'hunter2'],
    [`whsec_${btoa('raw key')}`, 'raw key'],
    [undefined, 'https://hooks.example/in'],
  ])('JSON with the secret %s is signed with the key %s', async (secret, signingKey) => {
    const { headers, body } = await requestOf(hook('https://hooks.example/in', { secret }))
    const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`
    expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', signingKey).update(signed).digest('base64')}`)
  })
})
