import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf, partsOf, titleOf } from '@beckon/contract/tool-use'
import { eq } from 'drizzle-orm'
import { expect, test } from 'vitest'
import { png } from '../../../../../tests/support/images.ts'
import { answer, ask, newRun, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

const hours = (count) => count * 3_600_000
const key = 'madeUpPw42'
const permission = {
  tool: 'Bash',
  input: { command: `redis-cli -a ${key} <<E\nSET private ${'line\n'.repeat(5_000)}E` },
}
const line = '```text\nredis-cli -a ••• <<E …\n```'
const isClean = expect.not.stringMatching(/madeUpPw42|SET private/)

async function start() {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const prompt = (more = {}) =>
    ask(ada.agent, {
      kind: 'permission',
      permission,
      title: titleOf(permission),
      message: messageOf(partsOf(permission)),
      options: [
        { label: 'Allow' },
        { label: 'Deny' },
        { label: 'Allow for this session', description: `Bash(${key})` },
      ],
      run: newRun(),
      ...more,
    })
  const erased = (question) => expect.poll(async () => (await reread(ada, question)).inputErased).toBe(true)
  return { relay, ada, prompt, erased }
}

test('history, its search and its exports never have the input, which the open prompt shows whole', async () => {
  const { ada, prompt } = await start()
  const question = await prompt()
  expect(await reread(ada, question)).toMatchObject({ permission })
  const found = async (search) => (await ada.get(`/history?search=${search}`)).body.items
  expect([await found(key), await found('private')]).toEqual([[], []])
  expect(await found('redis-cli')).toMatchObject([{ title: 'Allow Bash?', excerpt: line }])
  for (const format of ['json', 'csv']) {
    const { body } = await ada.get(`/history/export.${format}`)
    const exported = Buffer.isBuffer(body) ? body.toString() : JSON.stringify(body)
    expect([exported, exported]).toEqual([isClean, expect.stringContaining('redis-cli -a •••')])
  }
})

test('within a day of its answer, only the masked line and the decision are stored', async () => {
  const { relay, ada, prompt, erased } = await start()
  const image = (await ada.agent.post('/attachments', png())).body.id
  const question = await prompt({ attachments: [image] })
  await answer(ada, question, { choices: [2], text: 'Go on' })
  relay.clock.advance(hours(23.5))
  await erased(question)

  expect(await reread(ada, question)).toMatchObject({
    ...{ title: 'Allow Bash?', message: line, permission: null, attachments: [] },
    answer: { choices: [2], text: 'Go on', by: 'ada' },
  })
  expect((await ada.get(`/attachments/${image}`)).status).toBe(404)
  for (const table of ['questions', 'notes', 'updates', 'auditEntries']) {
    const rows = await relay.db.read(({ orm, tables }) => orm.select().from(tables[table]))
    expect(JSON.stringify(rows)).toEqual(isClean)
  }
  const folder = relay.config.dataDir
  const holdsKey = (name) => readFileSync(join(folder, name)).includes(key)
  await expect.poll(() => readdirSync(folder).filter((name) => /\.db(-wal)?$/.test(name) && holdsKey(name))).toEqual([])
})

test("a plan's lines leave the comments that quote them", async () => {
  const { relay, ada, prompt, erased } = await start()
  const plan = '# Move the cache\n\nSET private'
  const question = await prompt({ permission: { tool: 'ExitPlanMode', input: { plan } }, message: plan })
  await answer(ada, question, { choices: [1], comments: [{ line: 3, quote: 'SET private', text: 'Not this' }] })
  relay.clock.advance(hours(23.5))
  await erased(question)
  const { message, answer: given } = await reread(ada, question)
  expect([message, given.comments]).toEqual(['```text\nMove the cache …\n```', [{ line: 3, text: 'Not this' }]])
})

test('a withdrawn prompt that has only a message is erased too, but not an open one or one stored earlier', async () => {
  const { relay, ada, prompt, erased } = await start()
  const [open, earlier] = [await prompt({ lifeSeconds: 3 * 86_400 }), await prompt()]
  await relay.db.write(({ orm, tables: { questions } }) =>
    orm.update(questions).set({ masked: null }).where(eq(questions.id, earlier.id)),
  )
  await answer(ada, earlier)
  const withdrawn = await prompt({ permission: undefined })
  await ada.agent.post(`/questions/${withdrawn.id}/withdraw`)
  relay.clock.advance(hours(23.5))
  await erased(withdrawn)
  expect((await reread(ada, withdrawn)).message).toBe(line)
  expect([await reread(ada, open), await reread(ada, earlier)]).toMatchObject([{ permission }, { permission }])
})
