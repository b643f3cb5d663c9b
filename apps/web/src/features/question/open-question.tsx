import type { AnswerKind, Question } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { CloudOff } from 'lucide'
import type { VNode } from 'preact'
import { useCallback, useRef } from 'preact/hooks'
import { type Draft, isBlank, useApp, useDraft, useStrings } from '../../app/index.ts'
import { Button, Notice } from '../../ui/index.ts'
import type { QuestionStore } from '../question-store/index.ts'
import { Composer } from './composer.tsx'
import { JumpToOptions } from './jump-to-options.tsx'
import { Message } from './message.tsx'
import { Options } from './options.tsx'
import { strings } from './strings.ts'

type OpenQuestionProps = { store: QuestionStore; question: Question; onAnswered?(outcome: 'sent' | 'queued'): void }

export function OpenQuestion({ store, question, onAnswered }: OpenQuestionProps): VNode {
  const t = useStrings(strings)
  const { toast, language, clock, lastEdit } = useApp()
  const { id, agent } = question
  const { draft, ready, update } = useDraft(id)
  const queued = store.queue.answers.value.get(id)
  const body = useRef<HTMLDivElement>(null)

  function change(fields: Partial<Draft>): void {
    update(fields)
    lastEdit.value = { questionId: id, at: clock.now() }
  }

  // One function for good, so that typing does not draw the message again.
  const addImage = useRef<(image: Blob) => void>(undefined)
  addImage.current = (image) => {
    if (draft.images.length < limits.images) change({ images: [...draft.images, image] })
    else toast(t.tooManyImages(limits.images), { tone: 'danger' })
  }
  const onAnnotated = useCallback((image: Blob) => addImage.current?.(image), [])

  async function send(kind: AnswerKind): Promise<void> {
    if (!ready || store.queue.answers.peek().has(id) || (kind === 'reply' && isBlank(draft))) return
    if (draft.text.length > limits.answerText && [...draft.text].length > limits.answerText) {
      return toast(t.tooLong(limits.answerText.toLocaleString(language.value)), { tone: 'danger' })
    }
    const outcome = await store.queue.send(id, kind, draft)
    if (outcome !== 'refused') onAnswered?.(outcome)
  }

  return (
    <div class="question-body" ref={body}>
      <div class="question-column">
        <Message store={store} question={question} onAnnotated={queued || !ready ? undefined : onAnnotated} />
        {agent.state === 'gone' && <Notice>{agent.runEnded ? t.runEndedHelp : t.notWaitingHelp}</Notice>}
        <Options
          question={question}
          choices={draft.choices}
          onChange={queued ? undefined : (choices) => change({ choices })}
        />
      </div>
      <div class="question-dock">
        {!queued && <JumpToOptions count={question.options.length} body={body} />}
        {queued?.state === 'queued' ? (
          <Notice
            tone="warning"
            icon={CloudOff}
            title={t.queued}
            actions={<Button onClick={() => store.queue.cancel(id)}>{t.edit}</Button>}
          >
            {t.queuedHelp}
            <p class="queued-text">
              {[queued.kind === 'finish' && t.finish, queued.kind === 'decline' && t.dismiss, queued.text]
                .filter(Boolean)
                .join(' · ')}
            </p>
          </Notice>
        ) : (
          <Composer
            question={question}
            draft={draft}
            ready={ready}
            sending={queued?.kind}
            onChange={change}
            onSend={send}
          />
        )}
      </div>
    </div>
  )
}
