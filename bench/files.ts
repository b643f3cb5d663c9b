import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { limits } from '@beckon/contract/limits'
import type { Page } from 'playwright-core'
import { launchChromium, openContext } from '../tests/support/browser-launch.ts'
import { launchRelay } from '../tests/support/relay-process.ts'
import { atMost, figure, interleave, printTable } from './support/figures.ts'
import { slowPage } from './support/slow-page.ts'

const rounds = 3
const atOnce = 8

/** 200 files of 100 lines each, half of them changed. */
function largeDiff(): Buffer {
  const line = (number: number): string =>
    `  const total${number} = await charge(cart, { retries: ${number}, note: 'again' })`
  const lines = Array.from({ length: 100 }, (_, number) => `${' -+ '[number % 4]}${line(number)}\n`).join('')
  const file = (path: string): string =>
    `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1,75 +1,75 @@\n${lines}`
  return Buffer.from(Array.from({ length: 200 }, (_, number) => file(`src/orders/step-${number}.ts`)).join(''))
}

/** Gives the main thread's longest task during an action, in milliseconds. */
type Measure = (page: Page, action: () => Promise<void>) => Promise<number>

/** A browser reports no task under 50 ms. */
const byClock: Measure = async (page, action) => {
  await page.evaluate('longestTask = 50')
  await action()
  return page.evaluate<number>('longestTask')
}

/** The thread's own time, which other work on the machine changes far less. */
const byCpu: Measure = async (page, action) => {
  const browser = page.context().browser()
  await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline'] })
  await action()
  const { traceEvents: events } = JSON.parse((await browser.stopTracing()).toString())
  const mains = events.filter(({ args }) => args?.name === 'CrRendererMain').map(({ tid }) => tid)
  const tasks = events.filter(({ name, tid }) => name === 'RunTask' && mains.includes(tid))
  return (4 * Math.max(...tasks.map(({ tdur = 0 }) => tdur))) / 1000
}

async function measureDiff(): Promise<(string | number)[][]> {
  const relay = await launchRelay()
  const browser = await launchChromium()
  try {
    const user = await relay.addUser('ada')
    const ask = async (attachments: string[]): Promise<string> =>
      `/q/${(await user.agent.post('/questions', { message: 'Merge this?', attachments })).body.id}`
    const diff = (await user.agent.post('/attachments?name=working.diff', largeDiff())).body.id
    const [plainPath, diffPath] = [await ask([]), await ask([diff])]
    const context = await openContext(browser, { origin: relay.url, user, serviceWorkers: 'block' })

    /** From the inbox, since the start of the app is measured elsewhere. */
    async function longestTask(measure: Measure, stage: 'plain' | 'open' | 'read'): Promise<number> {
      const page = await (measure === byClock ? slowPage(context) : context.newPage())
      const press = (selector: string) => page.evaluate(`document.querySelector('${selector}').click()`)
      const until = (selector: string) => page.waitForSelector(selector, { state: 'attached' })
      async function open(): Promise<void> {
        await press(`[href="${stage === 'plain' ? plainPath : diffPath}"]`)
        await until(stage === 'plain' ? '.composer' : '.changes[aria-busy=false]')
        await page.waitForTimeout(200)
      }
      async function read(): Promise<void> {
        await press('[aria-label="Unfold all files"]')
        await until('.hljs-keyword')
        await page.evaluate(`(async () => {
          for (let frame = 0; frame < 20; frame++) {
            document.querySelector('.question-body').scrollBy(0, 300)
            await new Promise(requestAnimationFrame)
          }
        })()`)
      }
      await page.goto('/')
      await until('.question-row')
      await page.waitForTimeout(500)
      if (stage === 'read') await open()
      return measure(page, stage === 'read' ? read : open).finally(() => page.close())
    }

    const rows: (string | number)[][] = []
    for (const [how, measure] of Object.entries({ 'on a CPU 4 times slower': byClock, 'as CPU time × 4': byCpu })) {
      const [plain, open, read] = await interleave(['plain', 'open', 'read'], rounds, async (stage) => {
        const ms = await longestTask(measure, stage)
        // The table takes minutes on a busy machine, and a silent run looks hung.
        console.error(`${stage}, ${how}: ${figure(ms)} ms`)
        return ms
      })
      const row = (name: string, ms: number) => [
        `${name}, ${how}, ms`,
        ms,
        `${figure(ms / plain)} × a plain question`,
        atMost(ms, 200),
      ]
      rows.push(
        row('Longest task to open a diff of 200 files and 20,000 lines', open),
        row('To unfold it and scroll', read),
      )
    }
    return rows
  } finally {
    await browser.close()
    await relay.remove()
  }
}

/** Many files at once, since the garbage that one leaves behind is about as large as the file. */
async function measureMemory(): Promise<(string | number)[]> {
  const relay = await launchRelay({ env: { BECKON_QUOTAS: 'off' } })
  try {
    const { agent } = await relay.addUser('ada')
    const bytes = randomBytes(limits.fileBytes)
    const peakMiB = (): number =>
      Number(readFileSync(`/proc/${relay.child.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/)[1]) / 1024
    async function passThrough(): Promise<void> {
      const { id } = (await agent.post('/attachments?name=dump.bin', bytes)).body
      const reply = await fetch(`${relay.url}/api/v1/attachments/${id}`, { headers: agent.headers })
      if (!bytes.equals(Buffer.from(await reply.arrayBuffer()))) throw new Error('The file came back changed.')
    }
    await passThrough()
    const before = peakMiB()
    await Promise.all(Array.from({ length: atOnce }, passThrough))
    const growth = (peakMiB() - before) / atOnce
    const name = `The relay's peak memory for each of ${atOnce} files of 25 MiB, up and down at once, MiB`
    return [name, growth, `${figure(growth / 25)} × the file`, atMost(growth, 12)]
  } finally {
    await relay.remove()
  }
}

export async function run(): Promise<void> {
  printTable(['', 'Measured', 'Compared', 'Target'], [...(await measureDiff()), await measureMemory()])
}
