import type { AnswerKind, Question } from '@beckon/contract'
import { chosenLabels, type Written } from '@beckon/contract/content'
import { limits } from '@beckon/contract/limits'
import type { VNode } from 'preact'
import { useRef } from 'preact/hooks'
import { phaseOf, useApp, useStrings } from '../../app/index.ts'
import { Notice } from '../../ui/index.ts'
import { OutgoingNotice } from '../outbox/index.ts'
import { FurtherVerdicts, VerdictDock } from '../permission/index.ts'
import type { QuestionStore } from '../question-store/index.ts'
import { Composer } from './composer.tsx'
import { JumpToOptions } from './jump-to-options.tsx'
import { Message } from './message.tsx'
import { Options } from './options.tsx'
import { strings } from './strings.ts'

type OpenQuestionProps = { store: QuestionStore; question: Question; onAnswered?(outcome: 'sent' | 'queued'): void }

export function OpenQuestion({ store, question, onAnswered }: OpenQuestionProps): VNode {
  const t = useStrings(strings)
  const { drafts, toast, language, clock, lastEdit } = useApp()
  const { id, agent, permission } = question
  const Dock = permission ? VerdictDock : Composer
  const draft = drafts.get(id)
  const phase = phaseOf(draft)
  const writing = phase === 'writing'
  const body = useRef<HTMLDivElement>(null)

  function write(change: Partial<Written>): void {
    drafts.dispatch(id, { type: 'write', change })
    lastEdit.value = { questionId: id, at: clock.now() }
  }
  async function send(kind: AnswerKind): Promise<void> {
    if (draft.text.length > limits.answerText && [...draft.text].length > limits.answerText) {
      return toast(t.tooLong(limits.answerText.toLocaleString(language.value)), { tone: 'danger' })
    }
    const outcome = await store.send(id, kind)
    if (outcome !== 'refused') onAnswered?.(outcome)
  }
  const kind = draft.outgoing?.to.kind
  const decision = kind === 'decline' ? [t.dismiss] : [kind === 'finish' && t.finish, ...chosenLabels(question, draft)]

  return (
    <div class="question-body" tabIndex={-1} ref={body}>
      <div class="question-column">
        <Message store={store} question={question} draftKey={writing ? id : undefined} />
        {agent.state === 'gone' && <Notice>{agent.runEnded ? t.runEndedHelp : t.notWaitingHelp}</Notice>}
        {permission ? (
          <FurtherVerdicts question={question} draft={draft} onChange={write} onSend={send} />
        ) : (
          <Options
            question={question}
            choices={draft.choices}
            onChange={writing ? (choices) => write({ choices }) : undefined}
          />
        )}
      </div>
      <div class="question-dock">
        {writing && <JumpToOptions count={question.options.length} body={body} />}
        {writing || phase === 'sending' ? (
          <Dock question={question} draft={draft} onChange={write} onSend={send} />
        ) : (
          <OutgoingNotice draftKey={id} label={decision.filter(Boolean).join(' · ')} />
        )}
      </div>
    </div>
  )
}
