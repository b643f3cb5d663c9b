import './outgoing-notice.css'
import { CloudOff } from 'lucide'
import type { VNode } from 'preact'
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
  },
  'zh-CN': {
    queued: '已排队',
    queuedHelp: '连上中继后会自动发送。',
    unconfirmed: '尚未确认',
    unconfirmedHelp: '中继可能已经收到，因此无法再修改。会自动重试，且只计一次。',
    images: (count) => `${count} 个附件`,
    edit: '编辑',
  },
})

/** A draft that is held up on its way. It offers Edit only while the relay cannot have it. */
export function OutgoingNotice({ draftKey, label }: { draftKey: string; label?: string }): VNode | null {
  const t = useStrings(strings)
  const { drafts } = useApp()
  const draft = drafts.get(draftKey)
  const phase = phaseOf(draft)
  if (!draft.outgoing || phase === 'writing' || phase === 'sending') return null
  const { to, written, images } = draft.outgoing
  const parts = [
    label,
    to.kind === 'note' && to.lines,
    written.text,
    written.comments.map(({ text }) => text),
    images.length > 0 && t.images(images.length),
  ]
  const edit = (
    <Button decides onClick={() => drafts.dispatch(draftKey, { type: 'edit' })}>
      {t.edit}
    </Button>
  )
  return (
    <Notice tone="warning" icon={CloudOff} title={t[phase]} actions={phase === 'queued' ? edit : undefined}>
      {t[`${phase}Help`]}
      <p class="queued-text" dir="auto">
        {parts.flat().filter(Boolean).join(' · ')}
      </p>
    </Notice>
  )
}
