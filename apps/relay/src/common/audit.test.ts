import { expect, test } from 'vitest'
import { anotherBrowser, from } from '../testing/accounts.ts'
import { answer, ask, newRun } from '../testing/questions.ts'
import { startRelay } from '../testing/relay.ts'
import { pruneAudit, recordAudit } from './audit.ts'

async function startWithAdmin() {
  const relay = await startRelay()
  return { relay, root: await relay.addUser('root', { admin: true }), ada: await relay.addUser('ada') }
}

const record = (relay, count, now) =>
  relay.db.write(async (tx) => {
    for (let n = 0; n < count; n++) await recordAudit(tx, { action: 'token.created', detail: String(n), now })
  })

test('the log tells of sign-ins, tokens, membership, resets and who answered what, with no text', async () => {
  const { relay, root, ada } = await startWithAdmin()
  const bob = await relay.addUser('bob')
  const team = await relay.addTeam('ops', [ada, bob])
  await relay.anyone.post('/sessions', { username: 'ada', password: 'SECRET' }, from('203.0.113.9'))
  await relay.anyone.post('/sessions', { username: 'SECRET typed in the wrong field', password: '' })
  await anotherBrowser(relay, ada)
  await ada.delete(`/tokens/${(await ada.post('/tokens', { label: 'ci' })).body.id}`)
  const question = await ask(ada.agent, {
    to: 'ops',
    title: 'SECRET',
    message: 'SECRET',
    options: [{ label: 'SECRET' }],
  })
  await answer(bob, question, { choices: [0], text: 'SECRET' })
  await ada.delete(`/teams/${team.id}/members/${bob.id}`)
  await root.post(`/users/${bob.id}/reset`)
  await root.delete(`/users/${bob.id}`)

  const { items } = (await root.get('/audit')).body

  const expected = [
    { action: 'session.refused', actor: null, user: 'ada', address: '203.0.113.9' },
    { action: 'session.refused', actor: null, user: null },
    { action: 'session.created', actor: 'ada', detail: 'password' },
    { action: 'token.created', actor: 'ada', detail: 'ci' },
    { action: 'token.revoked', actor: 'ada', detail: 'ci' },
    { action: 'question.answered', actor: 'bob', user: 'ada', detail: `${question.label} (reply)` },
    { action: 'member.removed', actor: 'ada', user: 'bob', team: 'ops' },
    { action: 'password.reset', actor: 'root', user: 'bob' },
    { action: 'user.deleted', actor: 'root', user: 'bob' },
  ]
  expect(items).toHaveLength(expected.length)
  for (const entry of expected) expect(items).toContainEqual(expect.objectContaining(entry))
  expect(JSON.stringify(items)).not.toContain('SECRET')
  expect((await root.get('/audit?about=token')).body.items).toHaveLength(2)
})

test('pages and exports give each entry once, also of entries made in the same millisecond', async () => {
  const { relay, root } = await startWithAdmin()
  await record(relay, 620, relay.clock.now())

  const paged = []
  for (let cursor = ''; cursor !== null; ) {
    const { items, next } = (await root.get(`/audit?cursor=${cursor}`)).body
    paged.push(...items)
    cursor = next
  }
  const exported = await (
    await fetch(`${relay.url}/api/v1/audit/export?format=jsonl`, { headers: root.headers })
  ).text()

  expect(new Set(paged.map(({ detail }) => detail)).size).toBe(620)
  expect(
    exported
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(paged)
})

test('a label stays text in the CSV export', async () => {
  const { root, ada } = await startWithAdmin()
  await ada.post('/tokens', { label: '=SUM(1,2)\n"构建"' })

  const { headers, body } = await root.get('/audit/export')

  expect(headers.get('content-disposition')).toBe('attachment; filename="beckon-audit.csv"')
  expect(body.toString().replace(/\d{4}-[^,]+Z/, 'TIME')).toBe(
    `\uFEFFat,action,actor,user,team,detail,address\r\nTIME,token.created,ada,ada,,"'=SUM(1,2)\n""构建""",127.0.0.1\r\n`,
  )
})

test('pruning deletes old entries in batches, and keeps the rest', async () => {
  const { relay, root } = await startWithAdmin()
  const now = relay.clock.now()
  await record(relay, 3, now - 2000)
  await record(relay, 1, now)
  const prune = () => relay.db.write((tx) => pruneAudit(tx, { before: now - 1000, limit: 2 }))

  expect([await prune(), await prune(), await prune()]).toEqual([2, 1, 0])
  expect((await root.get('/audit')).body.items).toMatchObject([{ at: now }])
})

test('the log does not name the project of a question that its asker answered', async () => {
  const { root, ada } = await startWithAdmin()
  const question = await ask(ada.agent, { run: newRun({ project: 'job-hunt' }) })
  await answer(ada, question)
  expect(question.label).toMatch(/^job-hunt-/)
  const { items } = (await root.get('/audit?about=question')).body
  expect(items.map(({ detail }) => detail)).toEqual([`…-${question.label.slice(-4)} (reply)`])
})
