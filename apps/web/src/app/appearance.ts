import { computed, effect, type ReadonlySignal, type Signal, signal } from '@preact/signals'
import type { SmallStorage } from './storage.ts'
import { type Language, pickLanguage } from './strings.ts'

export type Appearance = {
  /** This device's choices. Assign to change and keep them. */
  themeChoice: Signal<'system' | 'light' | 'dark'>
  languageChoice: Signal<'system' | Language>
  theme: ReadonlySignal<'light' | 'dark'>
  language: ReadonlySignal<Language>
  /** Whether the inbox and a question stand side by side. */
  wide: ReadonlySignal<boolean>
  /** Whether the main pointer is a finger. */
  touch: ReadonlySignal<boolean>
}

const barColours = { light: '#ffffff', dark: '#16171b' }

export function createAppearance(storage: SmallStorage): Appearance {
  function kept<Value>(key: string, fallback: Value): Signal<Value> {
    const choice = signal(storage.get<Value>(key) ?? fallback)
    choice.subscribe((value) => storage.set(key, value === fallback ? null : value))
    return choice
  }
  const themeChoice: Appearance['themeChoice'] = kept('device.theme', 'system')
  const languageChoice: Appearance['languageChoice'] = kept('device.language', 'system')
  const systemDark = mediaSignal('(prefers-color-scheme: dark)')
  const theme = computed(() =>
    themeChoice.value === 'system' ? (systemDark.value ? 'dark' : 'light') : themeChoice.value,
  )
  const language = computed(() =>
    languageChoice.value === 'system' ? pickLanguage(navigator.languages) : languageChoice.value,
  )

  effect(() => {
    document.documentElement.dataset.theme = theme.value
    document.documentElement.lang = language.value
    document.querySelector('meta[name=theme-color]')?.setAttribute('content', barColours[theme.value])
  })

  const wide = mediaSignal('(min-width: 900px)')
  return { themeChoice, languageChoice, theme, language, wide, touch: mediaSignal('(pointer: coarse)') }
}

function mediaSignal(query: string): ReadonlySignal<boolean> {
  const media = matchMedia(query)
  const matches = signal(media.matches)
  media.addEventListener('change', () => {
    matches.value = media.matches
  })
  return matches
}
