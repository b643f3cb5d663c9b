import './outgoing-notice.css'
import { CloudOff, CloudUpload } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { defineStrings, phaseOf, useApp, useStrings } from '../../app/index.ts'
import { Button, Notice } from '../../ui/index.ts'

const strings = defineStrings({
  en: {
    queued: 'Queued',
    queuedHelp: 'It will be sent once the relay is in reach.',
    unconfirmed: 'Not confirmed yet',
    unconfirmedHelp: 'The relay may already have it, so it cannot be changed. It is tried again, and counts once.',
    images: (count: number): string => (count === 1 ? '1 attachment' : `${count} attachments`),
    edit: 'Edit',
    cancel: 'Cancel',
    slow: 'Waiting for the relay',
    uploading: (number: number, count: number, percent: number): string =>
      `Uploading${count > 1 ? ` ${number} of ${count}` : ''}: ${percent}%`,
  },
  'zh-CN': {
    queued: '已排队',
    queuedHelp: '连上中继后会自动发送。',
    unconfirmed: '尚未确认',
    unconfirmedHelp: '中继可能已经收到，因此无法再修改。会自动重试，且只计一次。',
    images: (count) => `${count} 个附件`,
    edit: '编辑',
    cancel: '取消',
    slow: '正在等待中继',
    uploading: (number, count, percent) => `正在上传${count > 1 ? `第 ${number} 个，共 ${count} 个` : ''}：${percent}%`,
  },
})

/** A Send that ends within this needs no more than its button's spinner. */
const quickMs = 2000

/** A draft that is slow or held up on its way. It can be taken back only while the relay cannot have it. */
export function OutgoingNotice({ draftKey, label }: { draftKey: string; label?: string }): VNode | null {
  const t = useStrings(strings)
  const { drafts } = useApp()
  const draft = drafts.get(draftKey)
  const phase = phaseOf(draft)
  const [slowKey, setSlowKey] = useState<string>()
  useEffect(() => {
    const timer = setTimeout(() => setSlowKey(draft.outgoing?.key), quickMs)
    return () => clearTimeout(timer)
  }, [draft.outgoing?.key])
  if (!draft.outgoing || phase === 'writing') return null
  const { key, to, written, images, posts } = draft.outgoing
  if (phase === 'sending' && slowKey !== key) return null

  const takeBack = posts === 0 && (
    <Button decides onClick={() => drafts.dispatch(draftKey, { type: 'edit' })}>
      {phase === 'sending' ? t.cancel : t.edit}
    </Button>
  )
  const fraction = posts === 0 ? drafts.uploads.value[key] : undefined
  if (fraction !== undefined) {
    const number = images.filter(({ attachment }) => attachment).length + 1
    const title = t.uploading(number, images.length, Math.floor(fraction * 100))
    return (
      <Notice icon={CloudUpload} title={title} actions={takeBack}>
        <progress class="upload-progress" value={fraction} aria-label={title} />
      </Notice>
    )
  }
  if (phase === 'sending') {
    return (
      <Notice icon={CloudUpload} title={t.slow} actions={takeBack}>
        {posts > 0 && t.unconfirmedHelp}
      </Notice>
    )
  }
  const parts = [
    label,
    to.kind === 'note' && to.lines,
    written.text,
    written.comments.map(({ text }) => text),
    images.length > 0 && t.images(images.length),
  ]
  return (
    <Notice tone="warning" icon={CloudOff} title={t[phase]} actions={takeBack}>
      {t[`${phase}Help`]}
      <p class="queued-text" dir="auto">
        {parts.flat().filter(Boolean).join(' · ')}
      </p>
    </Notice>
  )
}
