// The page runs this small script while the app's own is still downloading, so that the question is fetched meanwhile.
import { readAhead, readGrant } from './app/read-ahead.ts'
import { createSmallStorage } from './app/storage.ts'
import { defineStrings, type Language, pickLanguage } from './app/strings.ts'

const strings = defineStrings({
  en: { notLoaded: 'The app could not be loaded. Check your connection, then reload.', reload: 'Reload' },
  'zh-CN': { notLoaded: '无法加载应用。请检查网络后刷新。', reload: '刷新' },
})

const grant = readGrant()
const ahead = readAhead(grant)

/** This script is `async`, so that its requests do not wait for the styles. Whatever is shown must wait for them. */
const styled = new Promise<void>((resolve) => {
  const check = (): void => {
    const { readyState, styleSheets } = document
    if (readyState === 'complete' || (readyState === 'interactive' && styleSheets.length > 0)) resolve()
  }
  for (const type of ['readystatechange', 'load']) document.addEventListener(type, check, true)
  check()
})

/** Without the app the page would stay blank. */
function showNotLoaded(): void {
  const language = createSmallStorage().get<Language>('device.language') ?? pickLanguage(navigator.languages)
  const t = strings[language]
  document.documentElement.lang = language
  const text = Object.assign(document.createElement('p'), { role: 'alert', textContent: t.notLoaded })
  const reload = Object.assign(document.createElement('button'), {
    className: 'button secondary',
    textContent: t.reload,
  })
  reload.onclick = () => location.reload()
  const screen = Object.assign(document.createElement('main'), { className: 'empty-state' })
  screen.append(text, reload)
  document.getElementById('root')?.append(screen)
}

void import('./shell/show-app.tsx').then(
  async ({ showApp }) => {
    await styled
    showApp({ grant, ahead })
  },
  (error) => {
    console.error(error)
    return styled.then(showNotLoaded)
  },
)
