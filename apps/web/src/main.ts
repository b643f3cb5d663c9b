// The page runs this small script while the app's own is still on its way, so the question is fetched and shown meanwhile.
import { parseLight } from '@beckon/markdown/light'
import { readAhead, readGrant } from './app/read-ahead.ts'
import { type FirstView, showFirstView, showNotLoaded } from './features/first-view/index.ts'

const grant = readGrant()
const ahead = readAhead(grant)
let firstView: FirstView | undefined
let appLoaded = false

/** This script is `async`, so that its requests do not wait for the styles. What it shows must. */
const styled = new Promise<void>((resolve) => {
  const check = (): void => {
    const { readyState, styleSheets } = document
    if (readyState === 'complete' || (readyState === 'interactive' && styleSheets.length > 0)) resolve()
  }
  for (const type of ['readystatechange', 'load']) document.addEventListener(type, check, true)
  check()
})

async function prepareQuestion(): Promise<void> {
  const responses = await Promise.all(ahead.values())
  if (responses.length === 0 || responses.some(({ ok }) => !ok)) return
  const [question, me, settings] = await Promise.all(responses.map((response) => response.json()))
  const trees = parseLight(question.message)
  if (!trees) return void (await import('@beckon/markdown/parser'))
  await styled
  if (!appLoaded) firstView = showFirstView(question, trees, me, settings)
}

// The app meets the same failure, and says so.
prepareQuestion().catch(() => {})

void import('./shell/show-app.tsx').then(
  async ({ showApp }) => {
    appLoaded = true
    await styled
    showApp({ grant, ahead }, await firstView?.())
  },
  (error) => {
    console.error(error)
    return styled.then(showNotLoaded)
  },
)
