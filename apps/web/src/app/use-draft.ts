import { writtenOf } from '@beckon/contract/content'
import { signal } from '@preact/signals'
import { useMemo } from 'preact/hooks'
import type { App } from './app.ts'
import { useApp } from './context.ts'
import { type Draft, emptyDraft, readImages, readWritten, saveImages, saveWritten } from './drafts.ts'
import { oneAtATime } from './one-at-a-time.ts'
import { defineStrings } from './strings.ts'

type DraftEditor = {
  draft: Draft
  /** False until the draft's images have been read back. */
  ready: boolean
  update(change: Partial<Draft>): void
  clear(): void
}

const strings = defineStrings({
  en: { notKept: 'This browser could not save your draft. Send it before you leave the page.' },
  'zh-CN': { notKept: '浏览器无法保存草稿。请在离开页面前发送。' },
})

/** Text, choices and images that survive a reload. */
export function useDraft(key: string): DraftEditor {
  const app = useApp()
  return useMemo(() => openDraft(app, key), [app, key]).value
}

function openDraft({ storage, toast, language }: App, key: string): { value: DraftEditor } {
  const { imageCount, ...written } = readWritten(storage, key)
  const editor = signal<DraftEditor>({
    draft: { ...written, images: [] },
    ready: imageCount === 0,
    update,
    clear: () => update(emptyDraft),
  })
  let warned = false
  function warnUnless(saved: boolean): void {
    if (saved || warned) return
    warned = true
    toast(strings[language.value].notKept, { tone: 'danger' })
  }
  const keepImages = oneAtATime(() => saveImages(storage, key, editor.value.draft.images).then(warnUnless))

  function update(change: Partial<Draft>): void {
    const draft = { ...editor.value.draft, ...change }
    const ready = editor.value.ready || change.images !== undefined
    editor.value = { ...editor.value, draft, ready }
    const count = ready ? draft.images.length : imageCount
    warnUnless(saveWritten(storage, key, { ...writtenOf(draft), imageCount: count }))
    if (change.images) void keepImages()
  }

  if (imageCount > 0) {
    void readImages(storage, key).then((images) => {
      if (!editor.value.ready) editor.value = { ...editor.value, ready: true, draft: { ...editor.value.draft, images } }
    })
  }
  return editor
}
