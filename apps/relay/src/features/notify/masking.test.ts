import { expect, onTestFinished, test } from 'vitest'
import { startTelegram } from '../../../../../tests/support/telegram.ts'
import { addBark, addChannelAt, addNtfy, addWebPush, settled, stoppedClock } from '../../testing/channels.ts'
import { answer, ask, newRun } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { createMaskedWording } from './wording.ts'

const key = 'madeUpPw42'

test("a permission reaches every channel as its tool and one masked line, also in Telegram's edit", async () => {
  const bot = await startTelegram()
  onTestFinished(bot.close)
  const relay = await startRelay({ clock: stoppedClock() })
  const ada = await relay.addUser('ada')
  await ada.patch('/settings', { awaySeconds: 0 })
  bot
    .account(42)
    .write(`/start ${(await ada.post('/telegram/pairing', { token: bot.token, server: bot.url })).body.code}`)
  await expect.poll(bot.isIdle).toBe(true)
  const webhook = await addChannelAt(ada, ({ url }) => ({ kind: 'webhook', url }))
  const [bark, ntfy, push] = [await addBark(ada), await addNtfy(ada), await addWebPush(ada)]

  const command = `redis-cli -a ${key} <<E\nSET private\nE`
  const question = await ask(ada.agent, {
    ...{ kind: 'permission', permission: { tool: 'Bash', input: { command } }, message: command, run: newRun() },
    options: [{ label: 'Allow' }, { label: 'Deny' }, { label: 'Allow for this session', description: 'private' }],
  })
  await settled(relay)
  const body = 'redis-cli -a ••• <<E …'
  const shown = { title: 'shop: Allow Bash?', body }
  expect([(await webhook.request()).json, (await bark.request()).json]).toMatchObject([shown, shown])
  const others = [(await ntfy.request()).json, await push.push(), bot.messages.at(-1).text]
  await answer(ada, question, { choices: [1] })
  await expect.poll(() => bot.messages.at(-1).text).toContain('Deny')
  for (const sent of [...others, bot.messages.at(-1).text].map((each) => JSON.stringify(each))) {
    expect(sent).toContain(body)
    expect(sent).not.toMatch(/madeUp|private/)
  }
})

const word = (subject) =>
  createMaskedWording()(subject, { ownerId: 'u', language: 'en', hideContent: false, inChat: true })

function about(changes, type = 'question') {
  const base = { ownerId: 'u', kind: 'question', state: 'open', project: 'shop', title: null, message: 'Ship it?' }
  const options = [{ label: 'Yes' }, { label: 'No' }]
  return { type, question: { ...base, options, attachments: [], warnings: [], ...changes } }
}

const said = `DB_PASSWORD=${key}`
const held = (changes) => ({ type: 'summary', held: [{ questionId: 'q', kind: 'question', title: null, ...changes }] })
const update = (changes) => ({ type: 'update', update: { message: 'Done', ...changes }, run: { context: {} } })
const masked = { title: 'Allow Bash?', line: 'DB_PASSWORD=•••', labels: [] }

test.each([
  ['a message', about({ message: `**Password:** ${key}` })],
  ['a message whose Markdown splits the label', about({ message: `DB\\_**PASSWORD**\\=${key}` })],
  ['a title', about({ title: said })],
  ["an option's description", about({ options: [{ label: 'Yes', description: said }] })],
  ['a field', about({ fields: [{ kind: 'text', label: said }] })],
  ["a hand-over's comment", { ...about({}), handOver: { by: 'bo', comment: said } }],
  [
    'the choice that was made',
    about({ options: [{ label: said }], state: 'answered', answeredBy: 'bo', answerChoices: [0] }),
  ],
  ["a permission's reminder", about({ kind: 'permission', message: key, masked }, 'reminder')],
  ['an update', update({ title: said, message: said })],
  ['a stall', update({ stall: 'error', message: said })],
  ['a summary', held({ message: said })],
  ['a summary of permissions', held({ kind: 'permission', title: key, message: key, masked })],
  ['a line that is cut inside the key', held({ message: `${'a '.repeat(45)}https://ada:${key.repeat(9)}@db` })],
])('a key in %s is masked', async (_, subject) => {
  const sent = JSON.stringify(await word(subject))
  expect(sent).toContain('•••')
  expect(sent).not.toContain('madeUp')
})

test('half a key at the end of what was read is left out', async () => {
  const { body, answer } = await word(about({ message: `Use${' '.repeat(3_975)}https://ada:${key}@db` }))
  expect([body, answer]).toEqual(['Use…\n1. Yes\n2. No', undefined])
})

test('a permission that was stored without a masked line tells only that it waits', async () => {
  expect(JSON.stringify(await word(about({ kind: 'permission', message: key })))).not.toContain(key)
})

test('options that read the same once they are masked cannot be chosen in a notification', async () => {
  expect((await word(about({}))).answer).toMatchObject({ buttons: ['Yes', 'No'] })
  const wording = await word(about({ options: [{ label: said }, { label: `${said}b` }] }))
  expect(wording).toMatchObject({ body: 'Ship it?\n1. DB_PASSWORD=•••\n2. DB_PASSWORD=•••', answer: undefined })
})
