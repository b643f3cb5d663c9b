import { isEmptyAnswer, type Written, writtenOf } from '@beckon/contract/content'
import type { Storage } from './storage.ts'

export type Draft = Written & { images: Blob[] }

type StoredDraft = Written & { imageCount: number }
/** Safari cannot keep a Blob in IndexedDB in a private window, but it can keep bytes. */
type StoredImage = { type: string; bytes: ArrayBuffer }

/** An answer's draft is kept under its question's id, and a note's under this and its run's id. */
export const noteDraftPrefix = 'note.'

export const emptyDraft: Draft = { ...writtenOf({}), images: [] }

export const isBlank = (draft: Draft): boolean => isEmptyAnswer(draft, draft.images.length)

export function readWritten({ small }: Storage, key: string): StoredDraft {
  const stored = small.get<StoredDraft>(`draft.${key}`)
  return { ...writtenOf(stored ?? {}), imageCount: stored?.imageCount ?? 0 }
}

/** Whether the draft holds more than a choice of options. */
export function hasWriting(storage: Storage, key: string): boolean {
  const written = readWritten(storage, key)
  return !isEmptyAnswer({ ...written, choices: [] }, written.imageCount)
}

export function draftKeys({ small }: Storage): string[] {
  return small.keys('draft.').map((key) => key.slice('draft.'.length))
}

export async function readImages(storage: Storage, key: string): Promise<Blob[]> {
  if (!readWritten(storage, key).imageCount) return []
  const stored = await storage.large.get<StoredImage[]>(`draft.${key}`)
  return (stored ?? []).map(({ type, bytes }) => new Blob([bytes], { type }))
}

export function saveWritten({ small }: Storage, key: string, written: StoredDraft): boolean {
  const blank = !written.text && isEmptyAnswer(written, written.imageCount)
  return small.set(`draft.${key}`, blank ? null : written)
}

export async function saveImages({ large }: Storage, key: string, images: Blob[]): Promise<boolean> {
  const stored = await Promise.all(
    images.map(async (image) => ({ type: image.type, bytes: await image.arrayBuffer() })),
  )
  return large.set(`draft.${key}`, stored.length > 0 ? stored : null)
}

export function deleteDraft({ small, large }: Storage, key: string): void {
  small.set(`draft.${key}`, null)
  void large.set(`draft.${key}`, null)
}
