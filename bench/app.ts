import { randomUUID } from 'node:crypto'
import type { BrowserContext, Page } from 'playwright-core'
import { launchChromium, openContext } from '../tests/support/browser-launch.ts'
import { startService } from '../tests/support/push.ts'
import { launchRelay } from '../tests/support/relay-process.ts'
import { atMost, figure, interleave, printTable } from './support/figures.ts'
import { slowPage } from './support/slow-page.ts'

const rounds = 9
const message = 'The product list loads slowly. Should I page it by cursor?'
const rich = `## Paging\n\n${message}\n\nSee [the profile](https://shop.example/profile).\n\n- **limit** stays\n- offset goes\n\n\`\`\`\nLIMIT 20\n\`\`\``

async function timeToShow(context: BrowserContext, path: string, text: string): Promise<number> {
  const page = await slowPage(context, { text, network: true })
  await page.goto(path, { waitUntil: 'commit' })
  const ms = await page.evaluate<number>('shownAt')
  await page.close()
  return ms
}

/** The main thread's work for each frame while the inbox scrolls, in milliseconds. Drawing is left to a phone's GPU. */
async function scrollInbox(page: Page): Promise<number> {
  const frames = 240
  const session = await page.context().newCDPSession(page)
  await session.send('Performance.enable')
  const busySeconds = async () =>
    (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value
  const before = await busySeconds()
  await page.evaluate(`(async () => {
    for (let frame = 0; frame < ${frames}; frame++) {
      document.querySelector('.inbox-scroller').scrollBy(0, 40)
      await new Promise(requestAnimationFrame)
    }
  })()`)
  return (((await busySeconds()) - before) * 1000) / frames
}

export async function run(): Promise<void> {
  const relay = await launchRelay({ env: { BECKON_QUOTAS: 'off' } })
  const bark = await startService()
  const browser = await launchChromium()
  try {
    const user = await relay.addUser('ada')
    const agentRun = { id: randomUUID(), project: 'shop', branch: 'main', client: 'codex', aliveSeconds: 3600 }
    const ask = async (text: string): Promise<string> => {
      const call = { id: randomUUID(), waitSeconds: 900 }
      const body = { message: text, options: [{ label: 'Yes' }, { label: 'No' }], run: agentRun, call }
      return `/q/${(await user.agent.post('/questions', body)).body.id}`
    }
    const phone = (): Promise<BrowserContext> => openContext(browser, { origin: relay.url, user })
    const channel = await user.post('/channels', {
      kind: 'bark',
      url: `${bark.url}/abcdefghijklmnopqrstuv`,
      answerLinks: true,
    })
    /** A question's page, and the answer link that its Bark notification opens. */
    async function askWithLink(text: string): Promise<[string, string]> {
      const to = await ask(text)
      for (let index = 0; ; index++) {
        const url = (await bark.request(index)).json?.url
        if (url?.includes(`${to}#link=`)) return [to, url]
      }
    }
    const [path, link] = await askWithLink(message)

    const installed = await phone()
    const first = await installed.newPage()
    await first.goto(path)
    await first.locator('.composer-attach button').first().waitFor()
    await first.evaluate('navigator.serviceWorker.ready')
    await first.close()

    const [richPath, richLink] = await askWithLink(rich)

    async function fresh(to: string, text: string): Promise<number> {
      const context = await (to.includes('#link=') ? openContext(browser, { origin: relay.url }) : phone())
      return timeToShow(context, to, text).finally(() => context.close())
    }
    const visits = [
      () => fresh('/api/v1/relay', 'beckon'),
      () => fresh(path, message),
      () => fresh(link, message),
      () => fresh(richPath, message),
      () => fresh(richLink, message),
      () => timeToShow(installed, path, message),
      () => timeToShow(installed, richPath, message),
    ]
    const [floor, cold, byLink, coldRich, richByLink, warm, warmRich] = await interleave(visits, rounds, (visit) =>
      visit(),
    )
    // Its links end with it, and the long list below needs no notifications.
    await user.delete(`/channels/${channel.body.id}`)

    async function frameTime(open: number): Promise<number> {
      const page = await slowPage(await phone())
      await page.goto('/')
      await page
        .locator('.question-row')
        .nth(open - 1)
        .waitFor({ state: 'attached' })
      return scrollInbox(page).finally(() => page.context().close())
    }
    const askMany = (length: number): Promise<string[]> => Promise.all(Array.from({ length }, () => ask(message)))
    // The shortest list that is still scrolled for the whole measurement.
    await askMany(118)
    const fewFrames = await frameTime(120)
    await askMany(380)
    const manyFrames = await frameTime(500)

    async function longestTask(to: string): Promise<number> {
      const page = await slowPage(await phone())
      await page.goto(to)
      await page.locator('.markdown[aria-busy=false]').waitFor({ timeout: 180_000 })
      return page.evaluate<number>('longestTask')
    }
    const paragraph =
      '## Step\n\nThe **cart** calls `charge()` once, and retries on a timeout.\n\n- first\n- second\n\n'
    const plainTask = await longestTask(path)
    const hugeTask = await longestTask(await ask(paragraph.repeat(12_000).slice(0, 1_000_000)))

    const times = (value: number, base: number, name: string): string => `${figure(value / base)} × ${name}`
    const loadRow = (name: string, ms: number, target: number): (string | number)[] => [
      name,
      ms,
      times(ms, floor, 'one bare request'),
      atMost(ms / floor, target),
    ]
    printTable(
      ['On a CPU 4 times slower', 'Measured', 'Compared', 'Target'],
      [
        loadRow('Plain question and Send shown at 1.6 Mbit/s and 150 ms, cold, signed in, ms', cold, 4.5),
        loadRow('The same, by an answer link, ms', byLink, 4.5),
        loadRow('With a heading, a link, a list and code, cold, signed in, ms', coldRich, 4.5),
        loadRow('The same, by an answer link, ms', richByLink, 4.5),
        loadRow('Plain question, installed, ms', warm, 2),
        loadRow('With a heading, a link, a list and code, installed, ms', warmRich, 2),
        [
          'Work for each frame while scrolling 500 questions, ms',
          manyFrames,
          times(manyFrames, fewFrames, '120 questions'),
          atMost(manyFrames, 16),
        ],
        [
          'Longest task for 1,000,000 characters, ms',
          hugeTask,
          times(hugeTask, Math.max(plainTask, 50), 'a plain question'),
          atMost(hugeTask, 1000),
        ],
      ],
    )
  } finally {
    await browser.close()
    bark.close()
    await relay.remove()
  }
}
