import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { limits } from '@beckon/contract/limits'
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
    async function longestTask(stage: 'plain' | 'open' | 'read'): Promise<number> {
      const page = await slowPage(context)
      const press = (selector: string) =>
        page.evaluate(`longestTask = 0; document.querySelector('${selector}').click()`)
      const until = (selector: string) => page.waitForSelector(selector, { state: 'attached' })
      await page.goto('/')
      await until('.question-row')
      await page.waitForTimeout(500)
      await press(`[href="${stage === 'plain' ? plainPath : diffPath}"]`)
      await until(stage === 'plain' ? '.composer' : '.changes[aria-busy=false]')
      if (stage === 'read') {
        await press('[aria-label="Unfold all files"]')
        await until('.hljs-keyword')
        await page.evaluate(`(async () => {
          for (let frame = 0; frame < 20; frame++) {
            document.querySelector('.question-body').scrollBy(0, 300)
            await new Promise(requestAnimationFrame)
          }
        })()`)
      }
      await page.waitForTimeout(200)
      return page.evaluate<number>('longestTask').finally(() => page.close())
    }
    const [plain, open, read] = await interleave(['plain', 'open', 'read'], rounds, longestTask)
    const row = (name: string, ms: number) => [
      name,
      ms,
      `${figure(ms / Math.max(plain, 50))} × a plain question`,
      atMost(ms, 200),
    ]
    return [
      row('Longest task to open a diff of 200 files and 20,000 lines, CPU 4 times slower, ms', open),
      row('The same, to unfold it all and scroll, ms', read),
    ]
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
