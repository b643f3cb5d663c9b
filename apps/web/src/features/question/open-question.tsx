import type { AnswerKind, Question } from '@beckon/contract'
import { chosenLabels, type Written } from '@beckon/contract/content'
import { limits } from '@beckon/contract/limits'
import { approvingOption } from '@beckon/contract/votes'
import { ArrowDown } from 'lucide'
import type { RefObject, VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { loadPasskey, phaseOf, useApp, useStrings, watchPane } from '../../app/index.ts'
import { Button, Notice } from '../../ui/index.ts'
import { FurtherVerdicts, VerdictDock } from '../permission/index.ts'
import { OutgoingNotice, type QuestionStore } from '../question-store/index.ts'
import { Composer } from './composer.tsx'
import { Earlier } from './earlier.tsx'
import type { FormParts } from './form/form.tsx'
import { Message } from './message.tsx'
import { Options } from './options.tsx'
import { strings } from './strings.ts'

type OpenQuestionProps = {
  store: QuestionStore
  question: Question
  form?: FormParts
  onAnswered?(outcome: 'sent' | 'queued'): void
}

export function OpenQuestion({ store, question, form, onAnswered }: OpenQuestionProps): VNode {
  const t = useStrings(strings)
  const app = useApp()
  const { drafts, toast, language, clock, lastEdit, session } = app
  const { id, agent, permission, earlier } = question
  const Dock = permission ? VerdictDock : Composer
  const draft = drafts.get(id)
  const phase = phaseOf(draft)
  const me = session.me.value?.id
  // An excluded owner cannot answer. Nor can a voter, until they take their vote back.
  const watching = (question.excludeOwner && question.ownerId === me) || question.votes.some(({ byId }) => byId === me)
  const writing = phase === 'writing' && !watching
  const body = useRef<HTMLDivElement>(null)

  function write(change: Partial<Written>): void {
    drafts.dispatch(id, { type: 'write', change })
    lastEdit.value = { questionId: id, at: clock.now() }
  }
  async function send(asked: AnswerKind): Promise<void> {
    if (draft.text.length > limits.answerText && [...draft.text].length > limits.answerText) {
      return toast(t.tooLong(limits.answerText.toLocaleString(language.value)), { tone: 'danger' })
    }
    // Only choosing an option says yes or no. A comment such as "LGTM", or Dismiss, would refuse unawares.
    const approving = approvingOption(question)
    const refuses = approving !== undefined && (asked !== 'reply' || draft.choices.length === 0)
    if (refuses && !(await app.confirm({ ...t.refusal(question.options[approving]?.label ?? ''), danger: true })))
      return
    const kind = refuses ? 'decline' : asked
    const completed = form && (await form.complete(kind))
    if (form && !completed) return
    const typed = [draft, ...draft.comments, ...(draft.values ?? [])].map(({ text }) => text).join('\n')
    // Most answers have no word long enough for a key. Offline, one may have to go without the warning.
    const warning = /[!-~]{20}|PRIVATE KEY/.test(typed) && (await import('./key-warning.ts').catch(() => undefined))
    if (warning && !(await warning.passesKeyWarning(app, typed))) return
    // If this cannot load, a denial still goes, and the relay refuses an approval.
    const passkey = kind !== 'decline' && session.me.value?.passkeyToApprove && (await loadPasskey().catch(() => null))
    const confirmed = passkey ? await passkey.confirmDraft(app, question) : {}
    if (!confirmed) return
    const outcome = await store.send(id, kind, completed, confirmed.confirmation)
    if (outcome !== 'refused') onAnswered?.(outcome)
  }
  const kind = draft.outgoing?.to.kind
  const decision =
    kind === 'decline'
      ? [t.dismiss, ...(draft.values ?? []).map(({ text }) => text)]
      : [kind === 'finish' && t.finish, ...(form?.outgoing ?? []), ...chosenLabels(question, draft)]

  return (
    <div class="question-body" tabIndex={-1} ref={body}>
      <div class="question-column">
        <Message store={store} question={question} draftKey={writing ? id : undefined} />
        {agent.state === 'gone' && (
          <Notice>{agent.runEnded ? t.runEndedHelp : agent.offline ? t.offlineHelp : t.notWaitingHelp}</Notice>
        )}
        {earlier && writing && <Earlier question={question} earlier={earlier} draft={draft} onChange={write} />}
        {form?.fields}
        {permission ? (
          <FurtherVerdicts question={question} draft={draft} onChange={write} onSend={send} />
        ) : (
          !watching && (
            <Options
              question={question}
              choices={draft.choices}
              onChange={writing ? (choices) => write({ choices }) : undefined}
            />
          )
        )}
      </div>
      <div class="question-dock">
        {writing && (form ? form.progress : <JumpToOptions count={question.options.length} body={body} />)}
        {draft.outgoing && <OutgoingNotice draftKey={id} label={decision.filter(Boolean).join(' · ')} />}
        {(writing || phase === 'sending') && (
          <Dock question={question} form={form} draft={draft} onChange={write} onSend={send} />
        )}
      </div>
    </div>
  )
}

/** How much of the first option must show for it to be taken for one. */
const glimpsePx = 24

type JumpToOptionsProps = {
  count: number
  /** The pane that scrolls, whose last child is the dock. */
  body: RefObject<HTMLElement | null>
}

/** Under a long message the text box is in sight and the options are not, so it would seem that there are none. */
function JumpToOptions({ count, body }: JumpToOptionsProps): VNode | null {
  const t = useStrings(strings)
  const [below, setBelow] = useState(false)

  useEffect(() => {
    const pane = body.current
    const [option, dock] = [pane?.querySelector('.option'), pane?.lastElementChild]
    if (!pane || !option || !dock) return
    return watchPane(pane, () =>
      setBelow(option.getBoundingClientRect().top + glimpsePx > dock.getBoundingClientRect().top),
    )
  }, [body])

  function jump(): void {
    const options = body.current?.querySelector('.options')
    options?.scrollIntoView()
    options?.querySelector('input')?.focus({ preventScroll: true })
  }

  if (!below) return null
  return (
    <Button class="jump-to-options" icon={ArrowDown} onClick={jump}>
      {t.optionCount(count)}
    </Button>
  )
}
