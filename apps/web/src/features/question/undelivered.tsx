import type { Question, Run } from '@beckon/contract'
import { answerLines, chosenLabels, commentText } from '@beckon/contract/content'
import { formLines } from '@beckon/contract/form'
import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import {
  canSend,
  type Destination,
  defineStrings,
  passPrefix,
  randomId,
  useApp,
  useResource,
  useStrings,
} from '../../app/index.ts'
import { Actions, Button, CopyButton, Notice, Select, TextArea } from '../../ui/index.ts'
import { CommentList } from '../files/index.ts'
import { ImageTray } from '../images/index.ts'
import { OutgoingNotice, type QuestionStore } from '../question-store/index.ts'
import { useStateName } from '../runs/index.ts'
import { clientName } from '../summaries/index.ts'

const strings = defineStrings({
  en: {
    draft: 'Your draft was not sent',
    draftHelp:
      'The question closed first. You can send what you wrote as a note, which the run gets with its next Beckon call.',
    unreachableHelp: 'It stays on this device. Sign in to send it, or copy it.',
    text: 'Your draft',
    answer: 'Pass this answer on',
    answerHelp: 'Another run can have it as a note, with the start of the question.',
    run: 'Run',
    sameRun: 'the run that asked',
    noRun: 'No run is live. Start an agent and it will be offered here, or copy the text.',
    send: 'Send as a note',
    chooseRun: 'Choose a run',
    chosen: 'Your choice, which goes with the note',
    discard: 'Discard',
    discardTitle: 'Discard this draft?',
    leave: 'Leave it',
    noSecret: 'A secret cannot go in a note. The agent has to ask for it again.',
    secretLine: (label: string): string =>
      `${label} → a secret, which is not in this note. Ask me for it again as a secret.`,
  },
  'zh-CN': {
    draft: '你的草稿尚未发送',
    draftHelp: '问题已先关闭。你可以把写好的内容作为留言发送，智能体下次调用 Beckon 时会收到。',
    unreachableHelp: '草稿保存在此设备上。登录后即可发送，也可以复制。',
    text: '你的草稿',
    answer: '转发这个回答',
    answerHelp: '可以把它连同问题的开头一起，作为留言发给另一个会话。',
    run: '会话',
    sameRun: '提问的会话',
    noRun: '当前没有活动的会话。启动智能体后会显示在这里，你也可以复制文字。',
    send: '作为留言发送',
    chooseRun: '选择一个会话',
    chosen: '你的选择，会随留言一起发送',
    discard: '丢弃',
    discardTitle: '丢弃这份草稿？',
    leave: '不再处理',
    noSecret: '机密无法随留言发送，智能体需要重新询问。',
    secretLine: (label) => `${label} → 机密，未包含在这条留言中。请以机密（secret）的方式重新向我询问。`,
  },
})

type UnsentDraftProps = { id: string; question: Question | undefined; takesFocus?: boolean }

export function UnsentDraft({ id, question, takesFocus }: UnsentDraftProps): VNode {
  const t = useStrings(strings)
  const { api, drafts, confirm, touch } = useApp()
  const draft = drafts.get(id)
  // An option that is unticked stays in the list, so that it can be ticked again.
  const listed = useRef<number[]>([])
  listed.current = [...new Set([...listed.current, ...draft.choices])].sort((a, b) => a - b)
  // Of a question that was deleted, only the words are left.
  const filled = question
    ? formLines(question.fields, draft.values)
    : (draft.values ?? []).flatMap(({ text }) => text || [])
  // An answer link that has stopped working tells nothing of its question, which may well be open.
  const deadLink = api.byLink && !question
  const card = useRef<HTMLElement>(null)
  // Whoever was typing when the question closed carries on here, and their keys do not turn into shortcuts.
  useLayoutEffect(() => {
    card.current?.scrollIntoView({ block: 'nearest' })
    if (takesFocus && !touch.value) card.current?.querySelector('textarea')?.focus()
  }, [])

  function toggle(toggled: number): void {
    const choices = listed.current.filter((choice) => draft.choices.includes(choice) !== (choice === toggled))
    drafts.dispatch(id, { type: 'write', change: { choices } })
  }
  async function discard(): Promise<void> {
    if (await confirm({ title: t.discardTitle, action: t.discard, danger: true }))
      drafts.dispatch(id, { type: 'discard' })
  }

  if (draft.outgoing?.stalled) return <OutgoingNotice draftKey={id} />
  return (
    <section class="card stack" ref={card}>
      {draft.outgoing && <OutgoingNotice draftKey={id} />}
      <fieldset class="stack" disabled={draft.outgoing !== null}>
        <Heading title={t.draft} help={deadLink ? t.unreachableHelp : t.draftHelp} />
        {question?.fields.some(({ kind }) => kind === 'secret') && <Notice tone="warning">{t.noSecret}</Notice>}
        {filled.map((line, index) => (
          <p key={index} class="option-text" dir="auto">
            {line}
          </p>
        ))}
        {question && listed.current.length > 0 && (
          <fieldset class="options">
            <legend>{t.chosen}</legend>
            {listed.current.map((choice) => (
              <label key={choice} class="option">
                <input
                  type="checkbox"
                  data-decides={id}
                  checked={draft.choices.includes(choice)}
                  onChange={() => toggle(choice)}
                />
                <span class="option-text" dir="auto">
                  {question.options[choice]?.label}
                </span>
              </label>
            ))}
          </fieldset>
        )}
        <TextArea
          label={t.text}
          hideLabel
          value={draft.text}
          onValue={(text) => drafts.dispatch(id, { type: 'write', change: { text } })}
        />
        {draft.comments.length > 0 && <CommentList comments={draft.comments} draftKey={id} />}
        {draft.images.length > 0 && <ImageTray draftKey={id} />}
        <NoteSender
          draftKey={id}
          question={question}
          note={{ lines: [...filled, ...(question ? chosenLabels(question, draft) : [])] }}
        >
          <Button variant="ghost" decides={id} onClick={discard}>
            {t.discard}
          </Button>
        </NoteSender>
      </fieldset>
    </section>
  )
}

export function UndeliveredAnswer({ store, question }: { store: QuestionStore; question: Question }): VNode | null {
  const t = useStrings(strings)
  const { drafts } = useApp()
  const [left, setLeft] = useState(false)
  const { id, answer } = question
  const key = passPrefix + id
  if (left || !answer) return null
  if (drafts.get(key).outgoing?.stalled) return <OutgoingNotice draftKey={key} />

  function leave(): void {
    setLeft(true)
    store.leave(id)
  }
  const attachments = answer.attachments.map((image) => image.id)
  const secrets = question.fields
    .filter((_, index) => answer.values?.[index]?.sealed)
    .map(({ label }) => t.secretLine(label))
  const note = {
    lines: [...formLines(question.fields, answer.values), ...secrets, ...answerLines(question, answer)],
    attachments,
    passOn: id,
  }
  return (
    <section class="card stack">
      <Heading title={t.answer} help={t.answerHelp} />
      {secrets.length > 0 && <Notice tone="warning">{t.noSecret}</Notice>}
      <OutgoingNotice draftKey={key} />
      <NoteSender draftKey={key} question={question} note={note}>
        <Button variant="ghost" decides={key} onClick={leave}>
          {t.leave}
        </Button>
      </NoteSender>
    </section>
  )
}

function Heading({ title, help }: { title: string; help: string }): VNode {
  return (
    <div>
      <h2>{title}</h2>
      <p class="muted small">{help}</p>
    </div>
  )
}

type NoteSenderProps = {
  draftKey: string
  question: Question | undefined
  note: { lines: string[]; attachments?: string[]; passOn?: string }
  children: ComponentChildren
}

function NoteSender({ draftKey, question, note, children }: NoteSenderProps): VNode {
  const t = useStrings(strings)
  const { api, drafts } = useApp()
  const draft = drafts.get(draftKey)
  const listed = useResource(async () => (api.byLink ? [] : (await api.call('GET /runs')).items), {
    reloadOn: (event) => event.type === 'run',
  })
  const own = question?.agent.runEnded ? null : question?.run
  const others = (listed.data ?? [])
    .filter((run) => run.live && run.id !== own?.id)
    .sort((first, second) => first.startedAt - second.startedAt)
  const runs = [...(own ? [own] : []), ...others]

  // The first run to be offered stays chosen. If it ends, none is: a note must not go where nobody pointed it.
  const offered = useRef<string>(undefined)
  offered.current ??= own?.id ?? (listed.data && soleSuccessor(question, others))
  const [picked, setPicked] = useState<string>()
  const runId = runs.find((run) => run.id === (picked ?? offered.current))?.id ?? ''
  const to: Destination = { kind: 'note', runId, questionId: question?.id, ...note }

  const stateName = useStateName()
  const states = new Map(listed.data?.map((run) => [run.id, stateName(run)]))
  const options = runs.map((run) => ({
    value: run.id,
    label:
      [
        run.project,
        run.branch,
        states.get(run.id),
        run.task,
        clientName(run.client),
        run.host,
        run === own && t.sameRun,
      ]
        .filter(Boolean)
        .join(' · ') || run.id,
  }))
  if (!runId) options.unshift({ value: '', label: t.chooseRun })
  // A dead answer link reaches no run.
  const canOffer = question !== undefined || !api.byLink

  return (
    <>
      {runs.length > 0 && <Select label={t.run} value={runId} onValue={setPicked} options={options} />}
      {runs.length === 0 && listed.data && canOffer && <p class="muted small">{t.noRun}</p>}
      <Actions>
        <CopyButton text={[...note.lines, draft.text, ...draft.comments.map(commentText)].filter(Boolean).join('\n')} />
        {children}
        {canOffer && (
          <Button
            variant="primary"
            decides={runId || true}
            busy={draft.outgoing !== null}
            disabled={!runId || !canSend(draft, to)}
            onClick={() => drafts.dispatch(draftKey, { type: 'send', key: randomId(), to })}
          >
            {t.send}
          </Button>
        )}
      </Actions>
    </>
  )
}

/** The id of the one live run in the question's project, or an empty one. */
function soleSuccessor(question: Question | undefined, live: Run[]): string {
  const [first, second] = live.filter(({ project }) => project && project === question?.run?.project)
  return first && !second ? first.id : ''
}
