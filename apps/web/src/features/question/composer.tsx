import './composer.css'
import type { AnswerKind, Question } from '@beckon/contract'
import type { Written } from '@beckon/contract/content'
import { ArrowUp } from 'lucide'
import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { type Draft, isBlank, isSendKey, useApp, useStrings } from '../../app/index.ts'
import { Button } from '../../ui/index.ts'
import { CommentList } from '../files/index.ts'
import { ImageButtons, ImageTray } from '../images/index.ts'
import type { FormParts } from './form/form.tsx'
import { strings } from './strings.ts'

type ComposerProps = {
  question: Question
  form?: FormParts
  draft: Draft
  onChange(change: Partial<Written>): void
  onSend(kind: AnswerKind): void
}

export function Composer({ question, form, draft, onChange, onSend }: ComposerProps): VNode {
  const t = useStrings(strings)
  const { session } = useApp()
  const box = useRef<HTMLTextAreaElement>(null)
  const permission = question.kind === 'permission'
  /** A vote or a client's own prompt carries no images, and Finish would only be one more way to refuse. */
  const bare = permission || Boolean(question.approvals || question.gate || question.fromClient)
  const quickReplies = bare ? [] : (session.settings.value?.quickReplies ?? [])
  const ordinaryHint = question.options.length > 0 ? t.writeMore : t.write
  const hint = permission ? t.writeReason : question.gate ? t.writeBesideVote : ordinaryHint
  const sending = draft.outgoing?.to.kind

  useLayoutEffect(() => {
    const { current } = box
    if (!current || CSS.supports('field-sizing', 'content')) return
    current.style.height = 'auto'
    current.style.height = `${current.scrollHeight}px`
  }, [draft.text])

  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const kind = kindOfKey(event)
      if (!kind || document.querySelector('dialog[open]')) return
      event.preventDefault()
      // Through the button, so that a key is ignored whenever a press of the button would be.
      box.current?.closest('.composer')?.querySelector<HTMLElement>(`[data-answer="${kind}"]`)?.click()
    }
    addEventListener('keydown', onKeyDown)
    return () => removeEventListener('keydown', onKeyDown)
  }, [])

  const sends = (kind: AnswerKind) => ({
    'data-answer': kind,
    decides: question.id,
    busy: sending === kind,
    onClick: () => onSend(kind),
  })

  function addQuickReply(reply: string): void {
    onChange({ text: draft.text.trim() ? `${draft.text.trimEnd()}\n${reply}` : reply })
  }

  return (
    <fieldset class="composer" disabled={sending !== undefined}>
      {quickReplies.length > 0 && (
        <fieldset class="quick-replies" aria-label={t.quickReplies}>
          {quickReplies.map((reply) => (
            <button
              key={reply}
              type="button"
              title={reply}
              data-decides={question.id}
              onClick={() => addQuickReply(reply)}
            >
              <span class="truncate">{reply}</span>
            </button>
          ))}
        </fieldset>
      )}
      <div class="composer-box">
        {draft.comments.length > 0 && <CommentList comments={draft.comments} draftKey={question.id} folded />}
        {draft.images.length > 0 && <ImageTray draftKey={question.id} />}
        <textarea
          ref={box}
          rows={1}
          dir="auto"
          data-key="r"
          aria-label={t.yourAnswer}
          placeholder={question.placeholder || form?.placeholder || hint}
          value={draft.text}
          onInput={(event) => onChange({ text: event.currentTarget.value })}
        />
        <div class="composer-tools">
          <div class="composer-attach">{!bare && <ImageButtons draftKey={question.id} />}</div>
          <Button variant="ghost" title={t.dismissHelp} {...sends('decline')}>
            {t.dismiss}
          </Button>
          {!bare && (
            <Button variant="ghost" title={t.finishHelp} {...sends('finish')}>
              {t.finish}
            </Button>
          )}
          <Button variant="primary" icon={ArrowUp} disabled={isBlank(draft) && !form?.hasSecret} {...sends('reply')}>
            {sending === 'reply' ? t.sending : t.send}
          </Button>
        </div>
      </div>
    </fieldset>
  )
}

/** Each needs Ctrl or Cmd, so that typing outside the text box can never close a question. */
function kindOfKey(event: KeyboardEvent): AnswerKind | undefined {
  if (isSendKey(event)) return event.shiftKey ? 'finish' : 'reply'
  return (event.ctrlKey || event.metaKey) && event.shiftKey && event.code === 'KeyX' ? 'decline' : undefined
}
