import type { BrowserContext, Page } from 'playwright-core'

const slowNetwork = { offline: false, latency: 150, downloadThroughput: 200_000, uploadThroughput: 93_750 }

/** A page on a CPU four times slower, which notes when `text` is first painted and how long each task takes. */
export async function slowPage(context: BrowserContext, { text = '', network = false } = {}): Promise<Page> {
  const page = await context.newPage()
  const session = await context.newCDPSession(page)
  await session.send('Emulation.setCPUThrottlingRate', { rate: 4 })
  if (network)
    await session.send('Network.enable').then(() => session.send('Network.emulateNetworkConditions', slowNetwork))
  await page.addInitScript(`
    window.longestTask = 0
    new PerformanceObserver((tasks) => {
      for (const { duration } of tasks.getEntries()) longestTask = Math.max(longestTask, duration)
    }).observe({ type: 'longtask' })
    window.shownAt = new Promise((resolve) => {
      const watcher = new MutationObserver(() => {
        if (!document.body?.textContent.includes(${JSON.stringify(text)})) return
        watcher.disconnect()
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
      })
      watcher.observe(document, { childList: true, subtree: true, characterData: true })
    })`)
  return page
}
