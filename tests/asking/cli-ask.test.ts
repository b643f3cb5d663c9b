import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { answerNext, nextQuestion, runCli, startCli, temporaryHome, variablesFor } from '../support/cli.ts'
import { png } from '../support/images.ts'
import { launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
const ada = await relay.addUser('ada')
afterAll(() => relay.remove())

const start = (args, input?) => startCli(args, { env: variablesFor(relay, ada), input })
const read = async ({ id }) => (await ada.get(`/questions/${id}`)).body

test('a reply is printed with its escape sequences disarmed, and counts as received', async () => {
  const { done } = start(['ask', 'Which region?', '--option', 'eu', '-o', 'us', '--title', 'Deploy'])
  const question = await answerNext(ada, { choices: [1], text: 'Now\x1b]52;c;x\x07\u009b 好' })
  expect(question).toMatchObject({ title: 'Deploy', options: [{ label: 'eu' }, { label: 'us' }] })
  expect(await done).toMatchObject({ status: 0, stdout: 'us\nNow\\u001b]52;c;x\\u0007\\u009b 好\n' })
  expect((await read(question)).answer.receivedAt).not.toBeNull()
})

test('--json gives the exact answer and its saved image, for a message piped as UTF-16 with an image', async () => {
  const file = join(temporaryHome(), 'shot.png')
  writeFileSync(file, png())
  const { done } = start(['ask', '--text', '--json', '--image', file], Buffer.from('\uFEFFÇa va?\r\n', 'utf16le'))
  const image = png({ width: 3 })
  const attachments = [(await ada.post('/attachments', image)).body.id]
  const question = await answerNext(ada, { text: 'a\u009bb', attachments })
  expect(question).toMatchObject({ message: 'Ça va?', attachments: [{ mediaType: 'image/png' }] })

  const { stdout } = await done
  expect(stdout).not.toContain('\u009b')
  const result = JSON.parse(stdout)
  expect(result).toMatchObject({ outcome: 'replied', id: question.id, answer: { text: 'a\u009bb', by: 'ada' } })
  expect(readFileSync(result.images[0])).toEqual(image)
})

test.each([
  [['--confirm'], { choices: [0] }, 0, 'Yes\n'],
  [['--confirm'], { kind: 'decline' }, 4, ''],
  [['--confirm'], { kind: 'finish', choices: [0] }, 5, ''],
  [[], { choices: [0], text: 'Slowly' }, 0, 'Slowly\n'],
  [[], { choices: [1] }, 3, ''],
  [['--json'], { choices: [1] }, 3, expect.stringContaining('"outcome":"unconfirmed","chosen":["No"]')],
  [['-o', 'eu', '-o', 'us'], { text: 'Neither' }, 3, 'Neither\n'],
  [['--text'], { text: 'No' }, 0, 'No\n'],
])('with %j, %j exits %d', async (flags, answer, status, stdout) => {
  const { done } = start(['ask', 'Deploy?', ...flags])
  const { options } = await answerNext(ada, answer)
  const result = await done
  expect(result).toMatchObject({ status, stdout })
  expect(options).toHaveLength(flags.includes('--text') ? 0 : 2)
  expect(result.stderr.includes('--text')).toBe(flags.every((flag) => flag === '--json'))
})

test('a timeout exits 6, prints no answer and closes the question', async () => {
  expect(await start(['ask', 'Anyone?', '--timeout', '0.3']).done).toMatchObject({ status: 6, stdout: '' })
  await expect.poll(async () => (await ada.get('/questions?state=open')).body.items).toEqual([])
})

test('an image that git encrypts is marked for the owner alone, and the script is told', async () => {
  const folder = temporaryHome()
  const [open, secret] = ['open.png', 'secret.png'].map((name) => join(folder, name))
  writeFileSync(open, png())
  writeFileSync(secret, png({ width: 3 }))
  writeFileSync(join(folder, '.gitattributes'), 'secret.png filter=git-crypt\n')
  execFileSync('git', ['init', '--quiet', folder])
  const { done } = start(['ask', 'Like them?', '--image', open, '--image', secret])
  const { attachments } = await answerNext(ada, { choices: [0] })
  expect(attachments.map(({ shared }) => shared !== false)).toEqual([true, false])
  expect((await done).stderr).toMatch(/secret\.png" is shown only to you: .*filter/)
})

test('a question that is withdrawn exits 7', async () => {
  const { done } = start(['ask', 'Still needed?'])
  await ada.agent.post(`/questions/${(await nextQuestion(ada)).id}/withdraw`)
  expect((await done).status).toBe(7)
})

test('Ctrl+C withdraws the question', async () => {
  const { child, output, done } = start(['ask', 'Wait for me?'])
  const question = await nextQuestion(ada)
  await expect.poll(() => output.stderr).toContain(question.label)
  child.kill('SIGINT')
  expect((await done).status).toBe(130)
  expect((await read(question)).state).toBe('withdrawn')
})

test('a question goes to each --to, and outlives a kill -9 of the relay', async () => {
  const [bob] = [await relay.addUser('bob'), await relay.addUser('cyd')]
  await relay.command(['team', 'add', 'ops', '--member', 'ada', '--member', 'bob', '--member', 'cyd'])
  const { done } = start(['ask', 'Roll back?', '--text', '--to', 'bob', '--to', 'cyd'])
  expect((await nextQuestion(bob)).recipients).toMatchObject([{ name: 'bob' }, { name: 'cyd' }])
  await relay.kill()
  await relay.start()
  await answerNext(bob, { text: 'Yes, now' })
  expect(await done).toMatchObject({ status: 0, stdout: 'Yes, now\n', stderr: expect.stringContaining('bob replied') })
})

test.each([
  [['ask'], 2, 'The message is empty'],
  [['ask', 'Hi', '--image', 'missing.png'], 2, 'missing.png'],
  [['ask', 'Hi', '--confirm', '-o', 'Maybe'], 2, 'cannot be used with'],
  [['ask', 'Hi', '--text', '--approvals', '1'], 2, 'cannot be used with'],
  [['ask', 'Hi', '--to', 'nobody'], 1, 'nobody'],
  [['ask', 'Hi', '--to', 'ada', '--to', ''], 2, 'A --to is empty'],
  [['ask', 'Hi', '--timeout', '0.1', '--timeout', '0.2'], 2, '--timeout takes one value'],
  [['remote', 'maybe'], 2, '"on" or "off"'],
  [['asl'], 2, 'Did you mean ask?'],
])('%j exits %d with the cause, and asks nobody', async (args, status, cause) => {
  expect(await start(args).done).toMatchObject({ status, stdout: '', stderr: expect.stringContaining(cause) })
  expect((await ada.get('/questions?state=open')).body.items).toEqual([])
})

test('a refused BECKON_TOKEN is named, since logging in would not replace it', async () => {
  const env = { ...variablesFor(relay, ada), BECKON_TOKEN: 'stale' }
  const stderr = expect.stringContaining('from BECKON_TOKEN')
  expect(await runCli(['ask', 'Hi'], { env })).toMatchObject({ status: 1, stderr })
})

test('notify stores an update and returns', async () => {
  const { status, stdout } = await start(['notify', '-', '--title', 'Nightly', '--json'], 'All green\n').done
  expect(status).toBe(0)
  const { items } = (await ada.get(`/runs/${JSON.parse(stdout).runId}/thread`)).body
  expect(items).toMatchObject([{ update: { title: 'Nightly', message: 'All green' } }])
})

test('--help has examples and --version is the version, with no login', async () => {
  const env = { HOME: temporaryHome() }
  for (const args of [['--help'], ['mcp', '--help'], ['hook', 'codex', '-h']]) {
    expect(await runCli(args, { env })).toMatchObject({ status: 0, stdout: expect.stringContaining('Example') })
  }
  expect((await runCli(['--help'], { env })).stdout).toMatch(
    /\n {2}help .*\n\n.* only your client runs:\n {2}mcp .*\n {2}hook /,
  )
  expect((await runCli(['--version'], { env })).stdout).toBe(`${(await ada.get('/relay')).body.version}\n`)
})
