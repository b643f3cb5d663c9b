import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { signIn } from '../support/api.ts'
import { expectAccessible } from '../support/browser.ts'
import { answerBox, attach, button, shown, useInbox } from '../support/browser-inbox.ts'
import { startProxy } from '../support/browser-proxy.ts'
import { png } from '../support/images.ts'

// A copy of the build, which one test turns into a new release. It stays in the checkout to find node_modules.
mkdirSync('.cache', { recursive: true })
const release = mkdtempSync(resolve('.cache/release-'))
afterAll(() => rmSync(release, { recursive: true }))
const inbox = useInbox({
  relayOptions() {
    // Without the libraries that are stored only once used: nothing that works offline may need them.
    cpSync('dist', release, { recursive: true, filter: (path) => !path.includes('on-demand') })
    return { program: join(release, 'relay/beckon-relay.js') }
  },
})
const { ask, open, answerTo, notesOf } = inbox

const installed = (page) =>
  expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe('activated')

/** All that the app keeps in localStorage and IndexedDB, as text. */
const storedData = (page) =>
  page.evaluate(async () => {
    const done = (request) => new Promise((settle) => (request.onsuccess = () => settle(request.result)))
    const database = await done(indexedDB.open('beckon'))
    const large = await done(database.transaction('private').objectStore('private').getAll())
    database.close()
    return JSON.stringify([{ ...localStorage }, large])
  })

test('the app opens with the relay down, and an answer written then is queued and sent on its return', async () => {
  const question = await ask()
  const page = await open('/', { serviceWorkers: 'allow' })
  await page.getByText('Ship it?').click()
  await attach(page, png())
  await installed(page)
  await expect.poll(() => storedData(page)).toContain('Ship it?')
  await inbox.relay.kill()
  await (await page.context().newCDPSession(page)).send('Network.clearBrowserCache')

  await page.goto('/')
  await shown(page, 'Offline')
  await page.getByText('Ship it?').click()
  await answerBox(page).fill('From the tunel')
  await button(page, 'Send').click()
  await button(page, 'Edit').click()
  await answerBox(page).fill('From the tunnel')
  await button(page, 'Send').click()
  await shown(page, 'It will be sent once the relay is in reach')
  await expectAccessible(page)
  await page.clock.install()
  await page.goto('/')
  await page.getByRole('list', { name: 'Queued' }).waitFor()

  await inbox.relay.start()
  await page.clock.fastForward(5_000)
  expect(await answerTo(question)).toMatchObject({ text: 'From the tunnel', attachments: [{ width: 8 }] })
  await shown(page, 'Nothing is waiting for you')
})

test('an answer whose reply was lost is tried again, and counts once', async () => {
  const keys = []
  const proxy = await startProxy(inbox.relay, ({ url, headers }) =>
    url.endsWith('/answer') && keys.push(headers['idempotency-key']) === 1 ? 'lose' : undefined,
  )
  onTestFinished(proxy.close)
  const page = await open(`/q/${(await ask()).id}`, { origin: proxy.url })
  await answerBox(page).fill('Only once')
  await button(page, 'Send').click()

  const keysAfterReconnecting = () => page.evaluate(() => dispatchEvent(new Event('online'))).then(() => keys)
  await expect.poll(keysAfterReconnecting, { interval: 250 }).toHaveLength(2)
  expect(keys).toEqual([expect.any(String), keys[0]])
  await expect.poll(() => storedData(page)).not.toContain('Only once')
  await shown(page, 'The agent has not received it yet')
  expect(await page.getByText('Your draft was not sent').count()).toBe(0)
})

test('on a desktop too an answer is queued, and one whose question closed meanwhile is kept, and can go as a note', async () => {
  const question = await ask()
  const page = await open(`/q/${question.id}`, { size: 'desktop' })
  await answerBox(page).fill('Too late')
  await page.context().setOffline(true)
  await button(page, 'Send').click()
  await shown(page, 'Queued')
  await inbox.user.agent.post(`/questions/${question.id}/withdraw`)
  await page.context().setOffline(false)

  await button(page, 'Send as a note').click()
  await shown(page, 'Note sent')
  expect(await notesOf(question.run)).toMatchObject([{ text: 'Too late' }])
})

test('signing out clears questions and drafts from the device, but a sign-in that lapsed keeps the drafts', async () => {
  const question = await ask({ message: 'A private matter' })
  const user = await signIn(inbox.relay.url, 'ada', inbox.user.password)
  const page = await open(`/q/${question.id}`, { user })
  await attach(page, png())
  await answerBox(page).fill('A private draft')
  await expect.poll(() => storedData(page)).toContain('A private matter')

  await user.delete('/sessions/current')
  await page.getByLabel('Password').waitFor()
  await expect.poll(() => storedData(page)).not.toContain('A private matter')
  await page.getByRole('textbox', { name: /name/i }).fill('ada')
  await page.getByLabel('Password').fill(inbox.user.password)
  await button(page, 'Sign in').click()
  await expect.poll(() => answerBox(page).inputValue()).toBe('A private draft')

  await page.goto('/settings/account')
  await button(page, 'Sign out').first().click()
  await button(page, 'Erase and sign out').click()
  await page.getByRole('button', { name: 'Sign in' }).waitFor()
  await expect.poll(() => storedData(page)).toBe('[{},[]]')
  await expect.poll(() => page.title()).toBe('Beckon')
})

test('a new release takes over without interrupting or losing a draft', async () => {
  const page = await open(`/q/${(await ask()).id}`, { size: 'desktop', serviceWorkers: 'allow' })
  await answerBox(page).click()
  await answerBox(page).fill('Written on the old release')
  await installed(page)

  await inbox.relay.kill()
  const edits = {
    'index.html': ['<body>', '<body data-release="next">'],
    'sw.js': [/"revision":"(?=\w+","url":"index)/, '$&next'],
  }
  for (const [name, [from, to]] of Object.entries(edits)) {
    const path = join(release, 'web', name)
    writeFileSync(path, readFileSync(path, 'utf8').replace(from, to))
    rmSync(`${path}.br`)
  }
  await inbox.relay.start()

  await shown(page, 'A new version is ready')
  expect(await page.locator('body').getAttribute('data-release')).toBeNull()
  await page.getByRole('link', { name: /Inbox/ }).click()
  await page.locator('body[data-release=next]').waitFor({ state: 'attached' })
  await page.getByText('Ship it?').click()
  expect(await answerBox(page).inputValue()).toBe('Written on the old release')
})
