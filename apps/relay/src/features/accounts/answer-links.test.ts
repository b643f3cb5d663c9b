import { expect, test } from 'vitest'
import { apiCaller } from '../../../../../tests/support/api.ts'
import { png } from '../../../../../tests/support/images.ts'
import { linkCredential } from '../../../../../tests/support/push.ts'
import { addBark, addNtfy, addWebPush, barkKey, minutes } from '../../testing/channels.ts'
import { answer, ask, newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

const on = { answerLinks: true }

async function startWithLinks(options?) {
  const relay = await startRelay(options)
  const ada = await relay.addUser('ada')
  return { relay, ada, bark: await addBark(ada, on) }
}

const holderOf = async (relay, bark, index = 0) =>
  apiCaller(relay.url, linkCredential((await bark.request(index)).json.url))

test('a link shows its question and images, takes an answer, and gives nothing else', async () => {
  const { relay, ada, bark } = await startWithLinks()
  const upload = async () => (await ada.agent.post('/attachments', png())).body.id
  const [image, otherImage] = [await upload(), await upload()]
  const question = await ask(ada.agent, { attachments: [image] })
  const link = await holderOf(relay, bark)
  const other = await ask(ada.agent, { attachments: [otherImage] })
  expect(bark.requests[0].json.url).toMatch(`${relay.url}/q/${question.id}#link=`)

  const statusOf = async (path) => (await link.get(path)).status
  expect(await Promise.all([`/questions/${question.id}`, `/attachments/${image}`].map(statusOf))).toEqual([200, 200])
  expect(await Promise.all([`/questions/${other.id}`, `/attachments/${otherImage}`].map(statusOf))).toEqual([404, 404])
  const closedToLinks = ['/questions', '/channels', '/me', `/questions/${question.id}/deliveries`]
  expect(await Promise.all(closedToLinks.map(statusOf))).toEqual([403, 403, 403, 403])
  expect((await answer(link, question)).answer).toMatchObject({ by: 'ada', choices: [0] })
})

test('once its question closes, a link reads it and sends a note for an hour', async () => {
  const { relay, ada, bark } = await startWithLinks()
  const run = newRun({ aliveSeconds: 86_400 })
  const question = await ask(ada.agent, { run })
  const link = await holderOf(relay, bark)
  await answer(ada, question)
  relay.clock.advance(minutes(58))
  expect((await link.post(`/questions/${question.id}/answer`, { text: 'late' })).status).toBe(409)
  expect((await link.post(`/runs/${run.id}/notes`, { text: 'late', questionId: question.id })).status).toBe(201)
  relay.clock.advance(minutes(2))
  expect((await link.get(`/questions/${question.id}`)).body.error.code).toBe('invalid_link')
})

test('a grant that was altered, unsigned or made by another relay is refused', async () => {
  const [here, elsewhere] = [await startWithLinks(), await startWithLinks()]
  const question = await ask(here.ada.agent)
  await ask(elsewhere.ada.agent)
  const [header, claims, signature] = (await holderOf(here.relay, here.bark)).headers.authorization.slice(5).split('.')
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url')
  const altered = encode({ ...JSON.parse(Buffer.from(claims, 'base64url').toString()), exp: 9e9 })
  const foreign = (await holderOf(elsewhere.relay, elsewhere.bark)).headers.authorization.slice(5)
  for (const grant of [
    `${header}.${altered}.${signature}`,
    `${encode({ alg: 'none' })}.${claims}.`,
    foreign,
    'x',
    '',
  ]) {
    const reply = await apiCaller(here.relay.url, { authorization: `Link ${grant}` }).get(`/questions/${question.id}`)
    expect([reply.status, reply.body.error.code]).toEqual([401, 'invalid_link'])
  }
})

test.each([
  ['removes the channel', ({ bob, bark }) => bob.delete(`/channels/${bark.id}`)],
  ["turns off the channel's links", ({ bob, bark }) => bob.patch(`/channels/${bark.id}`, { answerLinks: false })],
  [
    'turns them off and on again',
    async ({ bob, bark }) => {
      await bob.patch(`/channels/${bark.id}`, { answerLinks: false })
      return bob.patch(`/channels/${bark.id}`, { answerLinks: true })
    },
  ],
  [
    "corrects the channel's address",
    ({ bob, bark }) => bob.put(`/channels/${bark.id}/address`, { kind: 'bark', url: `${bark.url}/NewKey` }),
  ],
  ['is disabled', ({ ada, bob }) => ada.patch(`/users/${bob.id}`, { disabled: true })],
  ['leaves the team', ({ bob, team }) => bob.delete(`/teams/${team.id}/members/${bob.id}`)],
])('a link stops working when its user %s', async (_what, revoke) => {
  const relay = await startRelay()
  const [ada, bob] = [await relay.addUser('ada', { admin: true }), await relay.addUser('bob')]
  const team = await relay.addTeam('core', [ada, bob])
  const bark = await addBark(bob, on)
  const question = await ask(ada.agent, { to: 'core' })
  const link = await holderOf(relay, bark)
  expect((await link.get(`/questions/${question.id}`)).status).toBe(200)
  expect((await revoke({ relay, team, ada, bob, bark })).status).toBeLessThan(300)
  expect((await link.post(`/questions/${question.id}/answer`, { choices: [0] })).status).toBe(401)
})

test('a link outlasts a new name, adding its channel again, and signing oneself out', async () => {
  const { relay, ada, bark } = await startWithLinks()
  const question = await ask(ada.agent)
  const link = await holderOf(relay, bark)
  await ada.patch(`/channels/${bark.id}`, { label: 'Phone', answerLinks: true })
  await ada.post('/channels', { kind: 'bark', url: `${bark.url}/${barkKey}` })
  await ada.delete('/sessions/current')
  await answer(link, question)
})

test('links that were off when the relay was upgraded stay dead, and new ones work', async () => {
  const { relay, ada, bark } = await startWithLinks()
  const earlier = await ask(ada.agent)
  const old = await holderOf(relay, bark)
  await ada.patch(`/channels/${bark.id}`, { answerLinks: false })
  await relay.db.write(async ({ orm, tables }) => orm.update(tables.channels).set({ linksRevokedAt: null }))
  await ada.patch(`/channels/${bark.id}`, { answerLinks: true })
  relay.clock.advance(1)
  const later = await ask(ada.agent)
  await answer(await holderOf(relay, bark, 1), later)
  expect((await old.get(`/questions/${earlier.id}`)).status).toBe(401)
})

test("an ntfy button answers by itself, from ntfy's own origin too", async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const ntfy = await addNtfy(ada, on)
  await ask(ada.agent)
  const { url, method, headers, body, label } = (await ntfy.request()).json.actions[1]
  const origin = 'https://ntfy.example'
  const preflight = await fetch(url, {
    method: 'OPTIONS',
    headers: { origin, 'access-control-request-method': 'POST' },
  })
  expect(preflight.headers.get('access-control-allow-headers')).toContain('Authorization')
  expect(preflight.headers.has('access-control-allow-credentials')).toBe(false)
  const reply = await fetch(url, { method, headers: { ...headers, origin }, body })
  expect(reply.headers.get('access-control-allow-origin')).toBe('*')
  expect([label, (await reply.json()).answer.choices]).toEqual(['No', [1]])
})

test.each([{ kind: 'permission' }, { fromClient: true }])('%j has no answer link and no buttons', async (asked) => {
  const { relay, ada, bark } = await startWithLinks()
  const [ntfy, push] = [await addNtfy(ada, on), await addWebPush(ada)]
  await ada.patch('/settings', { remoteMode: true, awaySeconds: 0 })
  const question = await ask(ada.agent, asked)
  const plain = `${relay.url}/q/${question.id}`
  expect((await bark.request()).json.url).toBe(plain)
  expect((await ntfy.request()).json.click).toBe(plain)
  expect(ntfy.requests[0].json).not.toHaveProperty('actions')
  expect((await push.push()).notification.data).toEqual({ questionId: question.id })
})

test('links go to the public URL where there is one', async () => {
  const { ada, bark } = await startWithLinks({ config: { publicUrl: 'https://beckon.example' } })
  const question = await ask(ada.agent)
  expect((await bark.request()).json.url).toMatch(`https://beckon.example/q/${question.id}#link=`)
})
