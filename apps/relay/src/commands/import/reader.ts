import { distance } from 'fastest-levenshtein'
import { readSetting, type ValueKind } from '../../config/kinds.ts'
import type { OldSettings } from './old-file.ts'

export type Outcome = { key: string; carried: boolean; note: string; mistyped?: true }

export type Reader = {
  /** The key's value, if it has one, which then counts as carried over to `target`. */
  take<Value>(key: string, kind: ValueKind<Value>, target: string): Value | undefined
  /** Marks those of the keys that exist as not needed. */
  leave(keys: string[], reason: string): void
  /** One for each key of the file, in its order. */
  outcomes(): Outcome[]
}

export function createReader(old: OldSettings, file: string): Reader {
  const decided = new Map<string, Outcome>()
  const understood = new Set<string>()

  function unknown(key: string): Outcome {
    const meant = [...understood].find((known) => !old.has(known) && distance(known, key.toLowerCase()) <= 2)
    if (!meant) return { key, carried: false, note: 'Beckon has no use for it' }
    return { key, carried: false, mistyped: true, note: `if you meant ${meant}, correct it and import again` }
  }

  return {
    take(key, kind, target) {
      understood.add(key)
      const input = old.get(key)
      if (input === undefined || input === null || input === '') {
        decided.set(key, { key, carried: false, note: 'it is empty' })
        return undefined
      }
      decided.set(key, { key, carried: true, note: target })
      const secret = key.endsWith('_key') || undefined
      return readSetting({ kind, secret }, input, () => `${file}: ${key}`)
    },
    leave(keys, reason) {
      for (const key of keys) decided.set(key, { key, carried: false, note: reason })
    },
    outcomes: () => [...old.keys()].map((key) => decided.get(key) ?? unknown(key)),
  }
}
