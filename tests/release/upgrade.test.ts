import { describe, expect, onTestFinished, test } from 'vitest'
import { signIn } from '../support/api.ts'
import { answerBox, attach, button, shown } from '../support/browser-inbox.ts'
import { launchChromium, openContext } from '../support/browser-launch.ts'
import { variablesFor } from '../support/cli.ts'
import { png } from '../support/images.ts'
import { openQuestion } from '../support/mcp.ts'
import { password } from '../support/relay-process.ts'
import { released, today } from './build.ts'
import { answer, expectReceived, reread, startBeckonOf, startShimOf, startUpgradable } from './scene.ts'
import { describeBuild } from './surface/describe.ts'
import { readSnapshot, releases } from './surface/snapshot.ts'

/** With no service worker, so that the test alone decides which release of the app is in the page. */
async function newPage({ url }, user) {
  const browser = await launchChromium()
  onTestFinished(() => browser.close())
  const context = await openContext(browser, { origin: url, user, size: 'phone', serviceWorkers: 'block' })
  const errors = []
  context.on('weberror', (error) => errors.push(error.error().stack))
  onTestFinished(() => expect(errors).toEqual([]))
  return context.newPage()
}

describe.each(releases)('from %s to today', (commit) => {
  const old = released(commit)

  test('the stored surface is that of the release', async () => {
    expect(await describeBuild(old)).toEqual(readSnapshot(commit))
  })

  test('a shim and a script that wait while the relay is replaced get their answers, and stored data is whole', async () => {
    const { relay, ada, upgrade } = await startUpgradable(old)
    const shim = await startShimOf(old, ada, { url: relay.url })
    const earlier = shim.ask({
      message: 'Before?',
      message_images: [`data:image/png;base64,${png().toString('base64')}`],
    })
    const closed = await openQuestion(ada, 'Before?')
    await answer(ada, closed, { text: 'Long ago' })
    await earlier
    await expectReceived(ada, closed)
    const { message, attachments, answer: given } = await reread(ada, closed)
    const result = shim.ask({ message: 'Across?', predefined_options: ['Still here'] })
    const question = await openQuestion(ada, 'Across?')
    const script = startBeckonOf(old, ['ask', 'Deploy?', '--confirm'], { env: variablesFor(relay, ada) })
    const confirmation = await openQuestion(ada, 'Deploy?')

    await upgrade()
    expect(await reread(ada, closed)).toMatchObject({ message, attachments, answer: given })
    expect((await ada.get(`/attachments/${attachments[0].id}`)).body).toEqual(png())
    const image = (await ada.post('/attachments', png())).body.id
    await answer(await signIn(relay.url, 'ada', password), question, { choices: [0], attachments: [image] })
    expect(await result).toMatchObject({
      text: expect.stringContaining('Still here'),
      images: [{ mimeType: 'image/png' }],
    })
    await expectReceived(ada, question)
    await answer(ada, confirmation, { choices: [0] })
    expect(await script.done).toMatchObject({ status: 0, stdout: 'Yes\n' })
  })

  test('a shim that checked in before the upgrade resumes after it', async () => {
    const { relay, ada, upgrade } = await startUpgradable(old)
    const shim = await startShimOf(old, ada, { url: relay.url, wait: 0.5 })
    const { handle } = await shim.ask({ message: 'Later?' })

    await upgrade()
    expect((await shim.ask({ resume: handle })).text).toMatch(/^WAITING/)
    await answer(ada, await openQuestion(ada, 'Later?'), { text: 'Resumed' })
    expect((await shim.ask({ resume: handle })).text).toContain('Resumed')
  })

  test("today's shim rejoins the question of a released one that was killed", async () => {
    const { relay, ada, upgrade } = await startUpgradable(old)
    const args = { message: 'Rejoin me?', title: 'Again', predefined_options: ['Yes', 'No'], multiple: true }
    const first = await startShimOf(old, ada, { url: relay.url })
    first.ask(args).catch(() => {})
    const question = await openQuestion(ada, args.message)
    const presence = async () => (await reread(ada, question)).agent.state
    await first.kill()
    await expect.poll(presence).toBe('gone')

    await upgrade()
    const result = (await startShimOf(today, ada, { url: relay.url, cwd: first.directory })).ask(args)
    await expect.poll(presence).toBe('waiting')
    await answer(ada, question, { text: 'Rejoined' })
    expect((await result).text).toContain('Rejoined')
    expect((await ada.get('/questions')).body.items).toHaveLength(1)
  })

  test("today's app opens a draft of the released one, and sends the answer that it queued", async () => {
    const { relay, ada, upgrade } = await startUpgradable(old)
    const ask = async (message) => (await ada.agent.post('/questions', { message })).body
    const [drafted, queued] = [await ask('Draft this?'), await ask('Queue this?')]
    const page = await newPage(relay, ada)
    await page.goto(`/q/${drafted.id}`)
    await answerBox(page).fill('Half written')
    await page.goto(`/q/${queued.id}`)
    await answerBox(page).fill('From the tunnel')
    await attach(page, png())
    await relay.kill()
    await button(page, 'Send').click()
    await shown(page, 'Queued')
    await page.goto('about:blank')

    await upgrade()
    await page.goto(`/q/${drafted.id}`)
    await expect.poll(() => answerBox(page).inputValue()).toBe('Half written')
    await expect
      .poll(async () => (await reread(ada, queued)).answer)
      .toMatchObject({ text: 'From the tunnel', attachments: [{ width: 8 }] })
  })
})

test('what 262e14e stored under a key takes its retry after an upgrade, with the image uploaded again', async () => {
  const { ada, upgrade } = await startUpgradable(released('262e14e'))
  const run = { id: 'one', aliveSeconds: 600 }
  async function sendAll(colour, id?) {
    async function send(caller, path, body) {
      const attachments = [(await caller.post('/attachments', png({ colour, bytes: 400 }))).body.id]
      return caller.post(path, { ...body, attachments }, { headers: { 'idempotency-key': 'once' } })
    }
    const question = await send(ada.agent, '/questions', { message: 'Go?', to: 'ada', run })
    const questionId = id ?? question.body.id
    const replies = [
      question,
      await send(ada, `/questions/${questionId}/answer`, { text: 'Go' }),
      await send(ada.agent, '/updates', { message: 'Done', run }),
      await send(ada, '/runs/one/notes', { text: 'More', questionId }),
    ]
    return replies.map(({ body }) => body.id ?? body.error.code)
  }
  const first = await sendAll([1, 2, 3])
  await upgrade()
  expect(await sendAll([1, 2, 3])).toEqual(first)
  expect(await sendAll([3, 2, 1], first[0])).toEqual(Array(4).fill('idempotency_conflict'))
})
