import { readFileSync } from 'node:fs'
import { afterAll, expect, test } from 'vitest'
import { expectAccessible, openPage } from '../support/browser.ts'
import { answerBox, button, newRun, shown } from '../support/browser-inbox.ts'
import { answerNext, nextQuestion, runCli, startCli, startProgram, variablesFor } from '../support/cli.ts'
import { launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
const [ada, bob, cyd] = [await relay.addUser('ada'), await relay.addUser('bob'), await relay.addUser('cyd')]
await relay.command(['team', 'add', 'ops', '--member', 'ada', '--member', 'bob', '--member', 'cyd'])
afterAll(() => relay.remove())

const gate = ['ask', 'Deploy to production?', '--to', 'ops', '--approvals', '2', '--not-me']

test('two people vote in the app, while the asker watches, and the command then names them', async () => {
  const { done } = startCli(gate, { env: variablesFor(relay, ada) })
  const path = `/q/${(await nextQuestion(bob)).id}`
  const asker = await openPage(relay, { user: ada, path, size: 'desktop' })
  const voter = await openPage(relay, { user: bob, path, size: 'phone' })
  await shown(asker, 'others must decide it')
  expect(await answerBox(asker).or(asker.getByRole('radio')).count()).toBe(0)
  await shown(voter, '0 of 2 approvals')
  expect(await voter.getByText(/Reload this page|Hand over|Finish/).count()).toBe(0)

  async function vote(text) {
    await voter.getByRole('radio', { name: 'Yes' }).click()
    await answerBox(voter).fill(text)
    await button(voter, 'Send').click()
    await shown(asker, text)
  }
  await vote('Staging looks fine')
  await shown(voter, 'Your vote is counted')
  await expectAccessible(voter)
  await button(voter, 'Take back my vote').click()
  await shown(asker, '0 of 2 approvals')
  await vote('Checked again')

  await answerNext(cyd, { choices: [0] })
  expect(await done).toMatchObject({
    status: 0,
    stdout: 'Yes\n',
    stderr: expect.stringContaining('Approved by bob, cyd.\nbob: Checked again'),
  })
  await shown(voter, '2 of 2 approvals')
})

test('a comment alone refuses only once the voter has agreed to that, and the asker can withdraw', async () => {
  const refused = startCli(gate, { env: variablesFor(relay, ada) })
  const voter = await openPage(relay, { user: bob, path: `/q/${(await nextQuestion(bob)).id}`, size: 'phone' })
  await answerBox(voter).fill('LGTM')
  await button(voter, 'Send').click()
  await button(voter, 'Cancel').click()
  expect((await nextQuestion(bob)).gate).toBe('pending')
  await button(voter, 'Send').click()
  await button(voter, 'Close as not approved').click()
  expect(await refused.done).toMatchObject({ status: 4, stderr: expect.stringMatching(/Not approved\. bob.*LGTM/s) })
  await shown(voter, '“Yes” was not chosen')
  await voter.goto(`${relay.url}/history`)
  await voter.locator('.history-entry', { hasText: 'LGTM' }).getByText('Not approved').waitFor()

  const withdrawn = startCli(gate, { env: variablesFor(relay, ada) })
  const asker = await openPage(relay, { user: ada, path: `/q/${(await nextQuestion(bob)).id}`, size: 'phone' })
  await button(asker, 'Withdraw').click()
  await button(asker.locator('dialog'), 'Withdraw').click()
  await shown(asker, 'The person who asked withdrew it.')
  expect(await withdrawn.done).toMatchObject({
    status: 7,
    stderr: expect.stringContaining("Not approved. The question was withdrawn by the token's user"),
  })
})

test('with --not-me alone, a yes or no is approved or not, in whatever order its options stand', async () => {
  const command = ['ask', 'Go?', '--to', 'bob', '--not-me', '-o', 'No', '-o', 'Yes']
  for (const [choice, status, said] of [
    [1, 0, 'Approved by bob.'],
    [0, 3, 'Not approved. bob did not choose Yes.'],
  ]) {
    const { done } = startCli(command, { env: variablesFor(relay, ada) })
    await answerNext(bob, { choices: [choice] })
    expect(await done).toMatchObject({ status, stderr: expect.stringContaining(said) })
  }
})

test('the command fails at once if too few could vote, and exits 3 on any but the first option', async () => {
  const env = variablesFor(relay, ada)
  expect(await runCli(['ask', 'Go?', '--to', 'ops', '--approvals', '3', '--not-me'], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('needs 3 people, but only 2 could vote'),
  })
  expect((await runCli(['ask', 'Go?', '--approvals', 'two'], { env })).status).toBe(2)

  const { done } = startCli(
    ['ask', 'Go?', '--to', 'bob', '--to', 'cyd', '--approvals', '2', '-o', 'Ship', '-o', 'Hold'],
    { env },
  )
  await answerNext(bob, { choices: [0] })
  await answerNext(cyd, { choices: [1] })
  expect(await done).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('Not approved. cyd did not choose Ship.\nIt had 1 of 2 approvals: bob.'),
  })
})

test("the docs' GitHub Actions step passes on two votes", async () => {
  const [, script] = readFileSync('docs/approvals.md', 'utf8').match(/run: \|\n(.*?)\n +- run/s)
  // The package comes from the relay, and npm has no other place to ask.
  const npm = { npm_config_registry: relay.url, npm_config_update_notifier: 'false', npm_config_audit: 'false' }
  const env = {
    ...variablesFor(relay, ada),
    ...npm,
    PATH: process.env.PATH,
    GITHUB_SHA: '4f2a9c1',
    GITHUB_ACTOR: 'ada',
  }
  const { done } = startProgram('bash', ['-e', '-c', script], { env })
  expect(await answerNext(bob, { choices: [0] })).toMatchObject({ message: 'Deploy 4f2a9c1 for ada?', state: 'open' })
  await answerNext(cyd, { choices: [0] })
  expect(await done).toMatchObject({ status: 0, stderr: expect.stringContaining('Approved by bob, cyd.') })
})

test('one tap fills the earlier answer into the draft, beside what was typed, and sends nothing', async () => {
  const ask = async (...labels) =>
    (
      await ada.agent.post('/questions', {
        message: 'Which cache?',
        options: labels.map((label) => ({ label })),
        run: newRun(),
      })
    ).body
  await ask('Redis', 'Memcached')
  await answerNext(ada, { choices: [0], text: 'As in staging' })
  const { id } = await ask('Memcached', 'Redis')
  const app = await openPage(relay, { user: ada, path: `/q/${id}`, size: 'phone' })
  await shown(app, 'Answered before by ada')
  // The team's buttons come later, and move what is below them.
  await button(app, 'Hand over').waitFor()
  expect(await app.getByRole('radio', { checked: true }).count()).toBe(0)
  await answerBox(app).fill('Still true')
  await button(app, 'Use this answer').dblclick()
  await expect.poll(() => answerBox(app).inputValue()).toBe('Still true\nAs in staging')
  await expectAccessible(app)
  expect((await ada.agent.get(`/questions/${id}`)).body.state).toBe('open')
  await button(app, 'Send').click()
  expect((await ada.agent.get(`/questions/${id}?wait=30`)).body.answer.choices).toEqual([1])
})

test("one tap fills a form's fields too", async () => {
  const fields = [
    { kind: 'boolean', label: 'Backfill?' },
    { kind: 'number', label: 'Batch size' },
  ]
  const ask = async () => (await ada.agent.post('/questions', { message: 'How?', fields, run: newRun() })).body
  const values = [{ choices: [1] }, { text: '500' }]
  await ask()
  await answerNext(ada, { values })
  const { id } = await ask()
  const app = await openPage(relay, { user: ada, path: `/q/${id}`, size: 'desktop' })
  await button(app, 'Hand over').waitFor()
  await button(app, 'Use this answer').click()
  await button(app, 'Send').click()
  expect((await ada.agent.get(`/questions/${id}?wait=30`)).body.answer.values).toMatchObject(values)
})
