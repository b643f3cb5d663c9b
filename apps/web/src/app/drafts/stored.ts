import type { AnswerKind } from '@beckon/contract'
import { type Written, writtenOf } from '@beckon/contract/content'
import type { SmallStorage } from '../small-storage.ts'
import { type Draft, type DraftImage, emptyDraft, isBlank, isWorthKeeping } from './machine.ts'

/** The first release counted a draft's images, and kept a queued answer beside its draft. */
type FirstDraft = Written & { imageCount: number }
type FirstQueued = FirstDraft & { key: string; kind: AnswerKind; uploaded: string[] }

export function storedKeys(small: SmallStorage): string[] {
  return ['draft.', 'queue.'].flatMap((prefix) => small.keys(prefix).map((key) => key.slice(prefix.length)))
}

export function readDraft(small: SmallStorage, key: string): Draft {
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
  return { ...written, images, kept: stored?.kept ?? false, outgoing: sent }
}

export const isVoid = (draft: Draft): boolean =>
  !draft.text && !draft.values?.some(({ text }) => text) && isBlank(draft) && !isWorthKeeping(draft)

/** False if the browser refused. */
export function writeDraft(small: SmallStorage, key: string, draft: Draft): boolean {
  return small.set(`draft.${key}`, isVoid(draft) ? null : draft) && small.set(`queue.${key}`, null)
}

/** Where an image's bytes are in the large storage. Those of a file and of its prepared copy stand apart. */
export function bytesKey(key: string, { id, raw, slot }: DraftImage): string {
  return slot === undefined ? `${raw === undefined ? 'image' : 'file'}.${id}` : `draft.${key}`
}
