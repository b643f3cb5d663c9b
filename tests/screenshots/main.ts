import { mkdirSync, writeFileSync } from 'node:fs'
import { launchChromium, openContext } from '../support/browser-launch.ts'
import { launchRelay } from '../support/relay-process.ts'
import { replyWithChanges, stageAgents, stageInbox, stageReview } from './scene.ts'

const directory = 'docs/images'
const relay = await launchRelay()
const browser = await launchChromium()

/** The README's first picture. Its ground is clear, so that it suits a light page and a dark one. */
async function sideBySide(desktop, phone) {
  const page = await browser.newPage({ viewport: { width: 1680, height: 804 }, deviceScaleFactor: 1.5 })
  const framed = (png, radius) =>
    `<img src="data:image/png;base64,${png.toString('base64')}" height="800" style="border: 2px solid #cdd0d8; border-radius: ${radius}px">`
  await page.setContent(
    `<body style="margin: 0; display: flex; justify-content: space-between">${framed(desktop, 12)}${framed(phone, 24)}`,
  )
  return page.screenshot({ omitBackground: true })
}

async function choose(page) {
  await page.getByRole('radio').first().click()
  await page.locator('.composer-attach button').first().waitFor()
}

async function comment(page) {
  await page.locator('.line.added').first().click()
  await page.keyboard.type('What if the country is unknown?')
  await page.getByRole('button', { name: 'Done' }).click()
  await page.locator('.hljs-keyword').first().waitFor()
}

const see = (text) => (page) => page.getByText(text).first().waitFor()

try {
  const user = await relay.addUser('ada')
  const { question, prompt, run } = await stageInbox(user)
  const busy = await relay.addUser('lin')
  await stageAgents(busy)
  const reviewer = await relay.addUser('sam')
  const review = await stageReview(reviewer)
  const pictures = [
    { name: 'phone-inbox', path: '/', prepare: see('Tax now goes') },
    { name: 'desktop', size: 'desktop', path: `/q/${question.id}`, prepare: choose },
    { name: 'desktop-dark', size: 'desktop', path: `/q/${question.id}`, colorScheme: 'dark', prepare: choose },
    { name: 'phone-prompt', path: `/q/${prompt.id}`, colorScheme: 'dark', prepare: see('Allow for this session') },
    {
      name: 'phone-run',
      path: `/agents/${run.id}`,
      prepare: (page) => page.locator('.step-failed summary').click(),
    },
    {
      name: 'phone-changes',
      path: `/agents/${run.id}/changes`,
      prepare: (page) => replyWithChanges(user).then(() => comment(page)),
    },
    { name: 'phone-review', path: `/q/${review.id}`, user: reviewer, prepare: comment },
    { name: 'phone-agents', path: '/agents', user: busy, prepare: see('Translate the pricing page') },
  ]

  const taken = {}
  for (const { name, path, prepare, ...options } of pictures) {
    const context = await openContext(browser, { user, ...options, origin: relay.url, deviceScaleFactor: 2 })
    const page = await context.newPage()
    await page.goto(path)
    await prepare(page)
    // Advice on setting up this one browser says nothing about the app.
    await page
      .locator('.inbox-notices')
      .evaluateAll((notices) => notices.map((notice) => (notice.style.display = 'none')))
    taken[name] = await page.screenshot()
    await context.close()
  }

  const { desktop, ...single } = taken
  mkdirSync(directory, { recursive: true })
  for (const [name, png] of Object.entries({ ...single, overview: await sideBySide(desktop, taken['phone-run']) })) {
    writeFileSync(`${directory}/${name}.png`, png)
    console.log(`${directory}/${name}.png`)
  }
} finally {
  await browser.close()
  await relay.remove()
}
