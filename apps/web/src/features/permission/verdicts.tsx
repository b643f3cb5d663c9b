import './permission.css'
import type { AnswerKind, Question } from '@beckon/contract'
import type { Written } from '@beckon/contract/content'
import { planOf, verdictOf } from '@beckon/contract/permission'
import { reveal } from '@beckon/contract/reveal'
import { ArrowDown } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { bringIntoSight, type Draft, isBlank, isComposing, isSendKey, useStrings, watchPane } from '../../app/index.ts'
import { Button } from '../../ui/index.ts'
import { CommentList } from '../comments/index.ts'
import { strings } from './strings.ts'

export { Request } from './request.tsx'

type VerdictProps = {
  question: Question
  draft: Draft
  onChange(change: Partial<Written>): void
  onSend(kind: AnswerKind): void
}

/** Sends one option with a single press. */
function VerdictButton({ index, question, draft, onChange, onSend }: VerdictProps & { index: number }): VNode {
  const t = useStrings(strings)
  const option = question.options[index]
  const verdict = verdictOf(option)
  const chosen = draft.choices.includes(index)
  const helps = {
    allowForSession: t.sessionHelp,
    denyAndStop: t.stopHelp,
    approveAndAcceptEdits: t.editsHelp,
    allowInAutoMode: t.autoHelp,
    approveInAutoMode: t.autoHelp,
  }
  const help = Object.entries(helps).find(([name]) => name === verdict)?.[1]
  return (
    <Button
      variant={index === 0 ? 'primary' : 'secondary'}
      class={chosen ? 'verdict chosen' : 'verdict'}
      data-verdict={index}
      decides={question.id}
      busy={chosen && draft.outgoing?.to.kind === 'reply'}
      onClick={() => {
        onChange({ choices: [index] })
        onSend('reply')
      }}
    >
      <span class="verdict-text">
        <span>{verdict ? t.verdicts[verdict] : option?.label}</span>
        {help && <span class="muted small">{help}</span>}
        {option?.description && <code class="exact">{reveal(option.description)}</code>}
      </span>
      {index < 9 && (
        <span class="option-key" aria-hidden="true">
          <kbd>{index + 1}</kbd>
        </span>
      )}
    </Button>
  )
}

/** The options after Allow and Deny. They scroll with the request, since a rule may be long and must be seen whole. */
export function FurtherVerdicts(props: VerdictProps): VNode {
  const t = useStrings(strings)
  const { question, draft, onChange, onSend } = props
  function dismiss(): void {
    onChange({ choices: [] })
    onSend('decline')
  }
  return (
    <fieldset class="options further-verdicts" disabled={draft.outgoing !== null}>
      <legend class="visually-hidden">{t.further}</legend>
      {question.options.map((_, index) => index > 1 && <VerdictButton key={index} {...props} index={index} />)}
      <Button variant="ghost" title={t.dismissHelp} data-verdict="decline" decides={question.id} onClick={dismiss}>
        {t.dismiss}
      </Button>
    </fieldset>
  )
}

export function VerdictDock(props: VerdictProps): VNode {
  const t = useStrings(strings)
  const { question, draft, onChange } = props
  useVerdictKeys(props)
  return (
    <fieldset class="verdict-dock" disabled={draft.outgoing !== null}>
      <MoreBelow />
      <div class="composer-box">
        {draft.comments.length > 0 && <CommentList comments={draft.comments} draftKey={question.id} folded />}
        <textarea
          rows={1}
          dir="auto"
          data-key="r"
          aria-label={t.words}
          placeholder={question.permission && planOf(question.permission) ? t.planHint : t.wordsHint}
          value={draft.text}
          onInput={(event) => onChange({ text: event.currentTarget.value })}
        />
      </div>
      <VerdictButton {...props} index={1} />
      <VerdictButton {...props} index={0} />
    </fieldset>
  )
}

/** A digit only chooses, and Ctrl or Cmd+Enter sends, so that typing outside the text box can never allow anything. */
function useVerdictKeys({ question, draft, onChange }: VerdictProps): void {
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.repeat || isComposing(event) || document.querySelector('dialog[open]')) return
      const button = (name: string) => document.querySelector<HTMLElement>(`[data-verdict="${name}"]`)
      const command = event.ctrlKey || event.metaKey
      const typing = event.target instanceof Element && event.target.matches('textarea, input')
      const index = /^[1-9]$/.test(event.key) ? Number(event.key) - 1 : -1
      if (isSendKey(event) && !event.shiftKey) {
        // Words alone deny, and the record should say so.
        if (!isBlank(draft)) button(String(draft.choices[0] ?? 1))?.click()
      } else if (command && event.shiftKey && event.code === 'KeyX') button('decline')?.click()
      else if (question.options[index] && !command && !event.altKey && !typing) {
        onChange({ choices: draft.choices.includes(index) ? [] : [index] })
        bringIntoSight(button(String(index)))
      } else return
      event.preventDefault()
    }
    addEventListener('keydown', onKeyDown)
    return () => removeEventListener('keydown', onKeyDown)
  })
}

/** Less than this is only the margin under the last button. */
const marginPx = 16

/** Allow is always in sight, so it must be plain when the end of what it allows is not. */
function MoreBelow(): VNode {
  const t = useStrings(strings)
  const anchor = useRef<HTMLDivElement>(null)
  const [more, setMore] = useState(false)
  const paneOf = () => anchor.current?.closest('.question-body')

  useEffect(() => {
    const pane = paneOf()
    if (!pane) return
    return watchPane(pane, () => setMore(pane.scrollHeight - pane.scrollTop - pane.clientHeight > marginPx))
  }, [])

  return (
    <div class="more-below" ref={anchor}>
      {more && (
        <Button icon={ArrowDown} onClick={() => paneOf()?.scrollBy({ top: (paneOf()?.clientHeight ?? 0) / 2 })}>
          {t.moreBelow}
        </Button>
      )}
    </div>
  )
}

/** The option that was chosen for a permission, in the reader's language if it is one of ours. */
export function VerdictLabel({ label }: { label: string }): VNode {
  const { verdicts } = useStrings(strings)
  const verdict = verdictOf({ label })
  return <>{verdict ? verdicts[verdict] : label}</>
}
