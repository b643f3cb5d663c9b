import { computed, type ReadonlySignal, signal } from '@preact/signals'
import { defineStrings, type Language } from './strings.ts'

/** The relay's time, so that countdowns are right on a device whose own clock is not. */
export type Clock = {
  now(): number
  /** The time, as signals that change each second and each ten seconds. */
  second: ReadonlySignal<number>
  tenSeconds: ReadonlySignal<number>
  setTo(relayNow: number): void
}

export function createClock(): Clock {
  let offset = 0
  const now = (): number => Date.now() + offset
  const second = signal(now())
  const tick = (): void => {
    if (!document.hidden) second.value = now()
  }
  setInterval(tick, 1000)
  document.addEventListener('visibilitychange', tick)
  return {
    now,
    second,
    tenSeconds: computed(() => Math.ceil(second.value / 10_000) * 10_000),
    setTo(relayNow) {
      offset = relayNow - Date.now()
    },
  }
}

const strings = defineStrings({
  en: {
    units: ['s', 'min', 'h', 'd'],
    now: 'just now',
    ago: (span: string): string => `${span} ago`,
    ahead: (span: string): string => `in ${span}`,
  },
  'zh-CN': {
    units: ['秒', '分钟', '小时', '天'],
    now: '刚刚',
    ago: (span) => `${span}前`,
    ahead: (span) => `${span}后`,
  },
})

const unitMs = [1000, 60_000, 3_600_000, 86_400_000]

/** A length of time in its largest whole unit: "40 s", "5 min", "3 h". */
export function spanText(ms: number, language: Language, whole = Math.floor): string {
  const unit = Math.max(
    0,
    unitMs.findLastIndex((size) => ms >= size),
  )
  return `${Math.max(0, whole(ms / (unitMs[unit] ?? 1)))} ${strings[language].units[unit]}`
}

/** "just now", "5 min ago", "in 3 h". */
export function relativeText(at: number, now: number, language: Language, brief = false): string {
  const t = strings[language]
  // Rounded, or what was just given seven days would read as six.
  if (at > now + 5000) return t.ahead(spanText(at - now, language, Math.round))
  if (now - at < 60_000) return t.now
  const span = spanText(now - at, language)
  return brief ? span : t.ago(span)
}

export function dateTimeText(at: number, language: Language): string {
  return new Date(at).toLocaleString(language, { dateStyle: 'medium', timeStyle: 'short' })
}
