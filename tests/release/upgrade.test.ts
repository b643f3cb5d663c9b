import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { signIn } from '../support/api.ts'
import { answerBox, attach, button, shown } from '../support/browser-inbox.ts'
import { launchChromium, openContext } from '../support/browser-launch.ts'
import { png } from '../support/images.ts'
import { openQuestion } from '../support/mcp.ts'
import { password } from '../support/relay-process.ts'
import { released, today } from './build.ts'
import { answer, expectReceived, reread, startShimOf, startUpgradable } from './scene.ts'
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

/** A page that takes the app's files from a release, and all else from the relay. */
async function cachedApp({ web }, relay, user) {
  const page = await newPage(relay, user)
  await page.route(
    ({ pathname }) => !pathname.startsWith('/api/'),
    (route) => {
      const file = join(web, new URL(route.request().url()).pathname)
      if (route.request().isNavigationRequest()) return route.fulfill({ path: join(web, 'index.html') })
      return existsSync(file) ? route.fulfill({ path: file }) : route.abort()
    },
  )
  return page
}

describe.each(releases)('from %s to today', (commit) => {
  const old = released(commit)

  test('the stored surface is that of the release', async () => {
    expect(await describeBuild(old)).toEqual(readSnapshot(commit))
  })

  test('a shim that waits while the relay is replaced gets its answer, and stored data is whole', async () => {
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

    await upgrade()
    expect(await reread(ada, closed)).toMatchObject({ message, attachments, answer: given })
    expect((await ada.get(`/attachments/${attachments[0].id}`)).body).toEqual(png())
    await answer(await signIn(relay.url, 'ada', password), question, { choices: [0] })
    expect((await result).text).toContain('Still here')
    await expectReceived(ada, question)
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

  test("the released app, as a device has it cached, answers through today's relay", async () => {
    const { relay, ada } = await startUpgradable(today)
    const page = await cachedApp(old, relay, ada)
    await page.goto('/')
    await shown(page, /agent/i)
    const shim = await startShimOf(today, ada, { url: relay.url })
    const result = shim.ask({ message: 'Which database?', predefined_options: ['SQLite', 'PostgreSQL'] })
    await page.getByText('Which database?').click()
    await page.getByRole('radio', { name: 'PostgreSQL' }).click()
    await answerBox(page).fill('From an old app')
    await attach(page, png())
    await button(page, 'Send').click()
    const { text, images } = await result
    expect(text).toMatch(/PostgreSQL[\s\S]*From an old app/)
    expect(images).toHaveLength(1)

    await relay.command(['user', 'add', 'bob', '--password-stdin'], 'correct horse battery')
    await relay.command(['team', 'add', 'ops', '--member', 'ada', '--member', 'bob'])
    const gate = { message: 'Deploy?', options: [{ label: 'Yes' }], to: 'ops', approvals: 2 }
    await page.goto(`/q/${(await ada.agent.post('/questions', gate)).body.id}`)
    await page.getByRole('radio', { name: 'Yes' }).click()
    await button(page, 'Send').click()
    await shown(page, 'is a vote, and it takes 2. So far: ada.')

    const form = (await ada.agent.post('/questions', { message: 'Set up', fields: [{ kind: 'text', label: 'Name?' }] }))
      .body
    await page.goto(`/q/${form.id}`)
    await answerBox(page).fill('Half an answer')
    await button(page, 'Send').click()
    await shown(page, 'reload the page')
    expect([(await reread(ada, form)).state, await answerBox(page).inputValue()]).toEqual(['open', 'Half an answer'])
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
