import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { signIn } from '../support/api.ts'
import { expectAccessible } from '../support/browser.ts'
import { answerBox, attach, button, shown, useInbox } from '../support/browser-inbox.ts'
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
  const name = page.getByRole('textbox', { name: /name/i })
  expect(await name.getAttribute('autocorrect')).toBe('off')
  await name.fill('ada')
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

let releases = 0

/** Restarts the relay with another page and worker. Gives the name that the page's body then has. */
async function publishRelease() {
  const name = `next${++releases}`
  await inbox.relay.kill()
  const edits = {
    // The script gets another name for the same file.
    'index.html': (text) =>
      text.replace(/<body[^>]*>/, `<body data-release="${name}">`).replace('src="/assets/', '$&./'),
    'sw.js': (text) => text.replace(/"revision":"(?=\w+","url":"index)/, '$&next'),
  }
  for (const [file, edit] of Object.entries(edits)) {
    const path = join(release, 'web', file)
    writeFileSync(path, edit(readFileSync(path, 'utf8')))
    for (const packed of ['br', 'gz']) rmSync(`${path}.${packed}`, { force: true })
  }
  await inbox.relay.start()
  return name
}

test('a new release takes over without interrupting or losing a draft', async () => {
  const page = await open(`/q/${(await ask()).id}`, { size: 'desktop', serviceWorkers: 'allow' })
  await answerBox(page).click()
  await answerBox(page).fill('Written on the old release')
  await installed(page)

  const next = await publishRelease()

  await shown(page, 'A new version is ready')
  expect(await page.locator('body').getAttribute('data-release')).not.toBe(next)
  await page.getByRole('link', { name: /Inbox/ }).click()
  await page.locator(`body[data-release=${next}]`).waitFor({ state: 'attached' })
  await page.getByText('Ship it?').click()
  expect(await answerBox(page).inputValue()).toBe('Written on the old release')
})

/** Until it reloads, the page sends a protocol one lower than its own, as if the relay had raised the number. */
const fallBehind = (page) =>
  page.evaluate(() => {
    const send = window.fetch
    window.fetch = (path, init) => {
      const named = init?.headers?.['beckon-protocol']
      return send(path, named ? { ...init, headers: { ...init.headers, 'beckon-protocol': `${named - 1}` } } : init)
    }
  })

test.each([
  ['with', 'allow'],
  ['without', 'block'],
])(
  '%s a service worker, an app that is too old reloads once there is a new one, and loses nothing',
  async (_, serviceWorkers) => {
    const question = await ask()
    const page = await open(`/q/${question.id}`, { size: 'desktop', serviceWorkers })
    if (serviceWorkers === 'allow') await installed(page)
    await answerBox(page).fill('A draft')
    await page.clock.install()
    await page.goto(`/agents/${question.run.id}`)
    await page.locator('.note-box textarea').fill('A note')
    let loads = 0
    page.on('load', () => loads++)

    await fallBehind(page)
    const refusal = page.waitForResponse((response) => response.url().endsWith('/notes'))
    await page.locator('.note-box').getByRole('button', { name: /Send/ }).click()
    expect((await refusal).status()).toBe(426)
    await shown(page, 'Queued')
    // A reload would bring the same app, so it only looks again.
    for (let checks = 0; checks < 2; checks++) {
      const checked = page.waitForResponse((response) => /^\/($|agents\/)/.test(new URL(response.url()).pathname))
      await page.clock.fastForward(5_000)
      await checked
    }
    expect(loads).toBe(0)

    const next = await publishRelease()
    await page.clock.fastForward(5_000)
    await page.locator(`body[data-release=${next}]`).waitFor({ state: 'attached' })
    await expect.poll(() => notesOf(question.run)).toMatchObject([{ text: 'A note' }])
    await page.getByRole('link', { name: /Inbox/ }).click()
    await page.getByText('Ship it?').click()
    expect(await answerBox(page).inputValue()).toBe('A draft')
    expect(loads).toBe(1)
  },
)

test('a question that the first release stored on the device opens offline', async () => {
  const { fromClient, permission, severalOnRequest, fields, approvals, excludeOwner, votes, ...stored } = await ask()
  const page = await open('/', { serviceWorkers: 'allow' })
  await installed(page)
  await expect.poll(() => storedData(page)).toContain('Ship it?')
  await page.context().setOffline(true)
  await page.evaluate(async (question) => {
    const done = (request) => new Promise((settle) => (request.onsuccess = () => settle(request.result)))
    const store = (await done(indexedDB.open('beckon'))).transaction('private', 'readwrite').objectStore('private')
    await done(store.put([{ ...question, message: 'Stored long ago' }], 'open-questions'))
  }, stored)

  await page.goto('/')
  await page.getByText('Stored long ago').click()
  await page.getByRole('radio', { name: 'No' }).tap()
  await button(page, 'Send').tap()
  await shown(page, 'Queued')
})
