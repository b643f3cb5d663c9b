import type { AnswerKind } from '@beckon/contract'
import { type Written, writtenOf } from '@beckon/contract/content'
import { batch, type ReadonlySignal, type Signal, signal } from '@preact/signals'
import type { SmallStorage, Storage } from '../storage.ts'
import {
  advance,
  type Draft,
  type DraftEvent,
  type DraftImage,
  emptyDraft,
  isBlank,
  isWorthKeeping,
  type Phase,
  phaseOf,
} from './machine.ts'

/** An answer's draft has its question's id as its key. A note's has this and its run's id. */
export const notePrefix = 'note.'
/** An undelivered answer or note that is passed on to another run has this and its own id. */
export const passPrefix = 'pass.'

/**
 * This device's drafts. Storage holds the one copy that all tabs share: each event is applied to what is stored, and
 * written back in the same turn. It takes no lock, since plain HTTP has none.
 */
export type Drafts = {
  /** Reading it in a component or a computed signal subscribes to that draft alone. */
  get(key: string): Draft
  /** The phase of every draft. It does not change as someone types. */
  phases: ReadonlySignal<ReadonlyMap<string, Phase>>
  /** How much this tab has sent of each upload under way, from 0 to 1, by the key of its Send. */
  uploads: Signal<Record<string, number | undefined>>
  /** Tells whether the event applied. */
  dispatch(key: string, event: DraftEvent): boolean
  /** Adds an image at once, and stores its bytes after. False if the draft is full. */
  addImage(key: string, image: DraftImage, bytes: Blob): boolean
  /** Replaces a file with its prepared copy. */
  putPrepared(key: string, image: DraftImage, bytes: Blob): Promise<void>
  bytesOf(key: string, image: DraftImage): Promise<Blob | undefined>
  /** Hears of the changes that this tab makes. Gives the function that stops listening. */
  onChange(listener: (key: string) => void): () => void
  /** Takes up what other tabs have stored. */
  refresh(): void
  /** Grows with each `refresh`, so that other data which tabs share can be read again too. */
  refreshes: ReadonlySignal<number>
  /** False while a reload would lose something: the browser refused to store it, or is still storing it. */
  allStored(): boolean
  /** Call after the storage is cleared, to forget the drafts that were only in memory too. */
  reset(): void
}

/** Safari cannot keep a Blob in IndexedDB in a private window, but it can keep bytes. */
type StoredImage = { type: string; bytes: ArrayBuffer }

export function createDrafts({ small, large }: Storage, onUnsaved: () => void): Drafts {
  const shown = new Map<string, Signal<Draft>>()
  const phases = signal(new Map<string, Phase>())
  const refreshes = signal(0)
  const listeners = new Set<(key: string) => void>()
  /** What the browser refused to store, or is still storing. */
  const unsaved = new Map<string, Draft>()
  const unsavedBytes = new Map<string, Blob>()

  const read = (key: string): Draft => unsaved.get(key) ?? readDraft(small, key)
  const bytesKeys = (key: string, { images }: Draft): string[] => images.map((image) => bytesKey(key, image))

  function signalOf(key: string): Signal<Draft> {
    const held = shown.get(key) ?? signal(emptyDraft)
    shown.set(key, held)
    return held
  }
  function show(key: string, draft: Draft): void {
    const held = signalOf(key)
    const phase = isVoid(draft) ? undefined : phaseOf(draft)
    batch(() => {
      if (JSON.stringify(draft) !== JSON.stringify(held.peek())) held.value = draft
      if (phase === phases.peek().get(key)) return
      const next = new Map(phases.peek())
      if (phase) next.set(key, phase)
      else next.delete(key)
      phases.value = next
    })
  }
  function dropUnused(key: string, names: string[]): void {
    const used = bytesKeys(key, read(key))
    for (const name of names.filter((other) => !used.includes(other))) {
      unsavedBytes.delete(name)
      void large.set(name, null)
    }
  }
  function dispatch(key: string, event: DraftEvent): boolean {
    const before = read(key)
    const after = advance(before, event, signalOf(key).peek())
    if (after === before) {
      show(key, before)
      return false
    }
    if (writeDraft(small, key, after)) unsaved.delete(key)
    else {
      if (!unsaved.has(key)) onUnsaved()
      unsaved.set(key, after)
    }
    dropUnused(key, bytesKeys(key, before))
    show(key, after)
    for (const listener of listeners) listener(key)
    return true
  }
  async function storeBytes(name: string, blob: Blob): Promise<void> {
    unsavedBytes.set(name, blob)
    // A dropped folder has no bytes to read, which preparing it reports.
    const bytes = await blob.arrayBuffer().catch(() => null)
    if (!bytes) return
    if (await large.set(name, [{ type: blob.type, bytes }])) unsavedBytes.delete(name)
    else onUnsaved()
  }
  function refresh(): void {
    batch(() => {
      refreshes.value = refreshes.peek() + 1
      for (const key of new Set([...phases.peek().keys(), ...storedKeys(small)])) show(key, read(key))
    })
  }

  refresh()
  return {
    get: (key) => signalOf(key).value,
    phases,
    uploads: signal({}),
    dispatch,
    addImage(key, image, blob) {
      const name = bytesKey(key, image)
      void storeBytes(name, blob).then(() => dropUnused(key, [name]))
      return dispatch(key, { type: 'add', image })
    },
    async putPrepared(key, image, blob) {
      const name = bytesKey(key, { ...image, raw: undefined })
      await storeBytes(name, blob)
      dispatch(key, { type: 'prepared', id: image.id })
      dropUnused(key, [name])
    },
    async bytesOf(key, image) {
      const name = bytesKey(key, image)
      if (unsavedBytes.has(name)) return unsavedBytes.get(name)
      const stored = (await large.get<StoredImage[]>(name))?.[image.slot ?? 0]
      return stored && new Blob([stored.bytes], { type: stored.type })
    },
    onChange(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
    refresh,
    refreshes,
    allStored: () => unsaved.size + unsavedBytes.size === 0,
    reset() {
      unsaved.clear()
      unsavedBytes.clear()
      refresh()
    },
  }
}

/** The first release counted a draft's images, and kept a queued answer beside its draft. */
type FirstDraft = Written & { imageCount: number }
type FirstQueued = FirstDraft & { key: string; kind: AnswerKind; uploaded: string[] }

function storedKeys(small: SmallStorage): string[] {
  return ['draft.', 'queue.'].flatMap((prefix) => small.keys(prefix).map((key) => key.slice(prefix.length)))
}

function readDraft(small: SmallStorage, key: string): Draft {
  const stored = small.get<Partial<Draft & FirstDraft>>(`draft.${key}`)
  const queued = small.get<FirstQueued>(`queue.${key}`)
  const length = Math.max(stored?.imageCount ?? 0, queued?.imageCount ?? 0)
  const images = stored?.images ?? Array.from({ length }, (_, slot) => ({ id: `${slot}`, addedAt: 0, slot }))
  const outgoing = queued && {
    key: queued.key,
    to: { kind: queued.kind },
    written: writtenOf(queued),
    images: Array.from({ length: queued.imageCount }, (_, slot) => ({
      id: `${slot}`,
      attachment: queued.uploaded[slot],
    })),
    // That release kept no count, so the relay may have it.
    posts: 1,
    stalled: true,
  }
  if (!stored && !queued) return emptyDraft
  const written = writtenOf(stored ?? queued ?? {})
  const sent = stored?.outgoing ? { ...stored.outgoing, written: writtenOf(stored.outgoing.written) } : outgoing
  return { ...written, images, kept: stored?.kept ?? false, sealed: stored?.sealed, outgoing: sent }
}

const isVoid = (draft: Draft): boolean =>
  !draft.text && !draft.sealed && !draft.values?.some(({ text }) => text) && isBlank(draft) && !isWorthKeeping(draft)

/** False if the browser refused. */
function writeDraft(small: SmallStorage, key: string, draft: Draft): boolean {
  return small.set(`draft.${key}`, isVoid(draft) ? null : draft) && small.set(`queue.${key}`, null)
}

/** The key of an image's bytes in the large storage. An original and its prepared copy have different keys. */
function bytesKey(key: string, { id, raw, slot }: DraftImage): string {
  return slot === undefined ? `${raw === undefined ? 'image' : 'file'}.${id}` : `draft.${key}`
}

/** For the ids of images and of sends. `crypto.randomUUID` is missing on plain HTTP. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('')
}
