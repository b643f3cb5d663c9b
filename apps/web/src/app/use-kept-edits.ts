import { useRef, useState } from 'preact/hooks'
import { useApp } from './app.ts'

type KeptEdits<Fields> = {
  /** What is saved, with the edits over it. A field that was not edited follows changes from other devices. */
  fields: Fields
  changed: (keyof Fields)[]
  edit(change: Partial<Fields>): void
  discard(): void
  /** Forgets the edits that `fields` holds, once they are saved. Any made since are kept. */
  settle(): void
}

const same = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other)

/** A form's unsaved edits, which outlast leaving its page. */
export function useKeptEdits<Fields extends object>(name: string, saved: Fields): KeptEdits<Fields> {
  const { small } = useApp().storage
  const key = `edits.${name}`
  const [edits, setEdits] = useState(() => small.get<Partial<Fields>>(key) ?? {})
  const latest = useRef<Partial<Fields>>(edits)
  // Both casts restore the key type that `Object.keys` and `Object.fromEntries` drop.
  const differing = (some: Partial<Fields>, base: Fields) =>
    (Object.keys(some) as (keyof Fields)[]).filter((field) => !same(some[field], base[field]))

  function keep(some: Partial<Fields>, base: Fields): void {
    const entries = differing(some, base).map((field) => [field, some[field]])
    latest.current = Object.fromEntries(entries) as Partial<Fields>
    small.set(key, entries.length > 0 ? latest.current : null)
    setEdits(latest.current)
  }
  const fields = { ...saved, ...edits }
  return {
    fields,
    changed: differing(edits, saved),
    edit: (change) => keep({ ...latest.current, ...change }, saved),
    discard: () => keep({}, saved),
    settle: () => keep(latest.current, fields),
  }
}
