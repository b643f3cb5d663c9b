import type { Question } from '@beckon/contract'
import { answerLines, type Written } from '@beckon/contract/content'
import type { ComponentChildren, VNode } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import { defineStrings, randomId, useAction, useApp, useDraft, useResource, useStrings } from '../../app/index.ts'
import { Actions, Button, CopyButton, Notice, Select, TextArea } from '../../ui/index.ts'
import { ImageTray } from '../images/index.ts'
import type { QuestionStore } from '../question-store/index.ts'

const strings = defineStrings({
  en: {
    draft: 'Your draft was not sent',
    draftHelp:
      'The question closed first. You can send what you wrote as a note, which the run gets with its next Beckon call.',
    text: 'Your draft',
    answer: 'Pass this answer on',
    answerHelp: 'Another run can have it as a note, with the start of the question.',
    run: 'Run',
    sameRun: 'the run that asked',
    noRun: 'No run is live. Start an agent and it will be offered here, or copy the text.',
    send: 'Send as a note',
    sent: 'Note sent',
    discard: 'Discard',
    discardTitle: 'Discard this draft?',
    leave: 'Leave it',
  },
  'zh-CN': {
    draft: '你的草稿尚未发送',
    draftHelp: '问题已先关闭。你可以把写好的内容作为留言发送，运行下次调用 Beckon 时会收到。',
    text: '你的草稿',
    answer: '转发这个回答',
    answerHelp: '可以把它连同问题的开头一起，作为留言发给另一个运行。',
    run: '运行',
    sameRun: '提问的运行',
    noRun: '当前没有活动的运行。启动智能体后会显示在这里，你也可以复制文字。',
    send: '作为留言发送',
    sent: '留言已发送',
    discard: '丢弃',
    discardTitle: '丢弃这份草稿？',
    leave: '不再处理',
  },
})

type StrandedDraftProps = { store: QuestionStore; id: string; question: Question | undefined; takesFocus?: boolean }

export function StrandedDraft({ store, id, question, takesFocus }: StrandedDraftProps): VNode | null {
  const t = useStrings(strings)
  const { confirm, touch } = useApp()
  const { draft, ready, update } = useDraft(id)
  const [settled, setSettled] = useState(false)
  const card = useRef<HTMLElement>(null)
  // Whoever was typing when the question closed carries on here, and their keys do not turn into shortcuts.
  useLayoutEffect(() => {
    card.current?.scrollIntoView({ block: 'nearest' })
    if (takesFocus && !touch.value) card.current?.querySelector('textarea')?.focus()
  }, [])

  function settle(): void {
    setSettled(true)
    store.settle(id)
  }
  async function discard(): Promise<void> {
    if (await confirm({ title: t.discardTitle, action: t.discard, danger: true })) settle()
  }

  if (settled) return null
  return (
    <section class="card stack" ref={card}>
      <Heading title={t.draft} help={t.draftHelp} />
      <TextArea label={t.text} hideLabel value={draft.text} onValue={(text) => update({ text })} />
      {draft.images.length > 0 && <ImageTray images={draft.images} onChange={(images) => update({ images })} />}
      {ready && (
        <NoteSender
          question={question}
          text={noteText(question, draft)}
          images={async () => draft.images}
          onSent={settle}
        >
          <Button variant="ghost" onClick={discard}>
            {t.discard}
          </Button>
        </NoteSender>
      )}
    </section>
  )
}

export function UndeliveredAnswer({ store, question }: { store: QuestionStore; question: Question }): VNode | null {
  const t = useStrings(strings)
  const { api } = useApp()
  const [settled, setSettled] = useState(false)
  const { id, answer } = question
  if (settled || !answer) return null

  function settle(): void {
    setSettled(true)
    store.settle(id)
  }
  const images = (): Promise<Blob[]> =>
    Promise.all(answer.attachments.map((image) => api.download('GET /attachments/:id', { params: { id: image.id } })))
  return (
    <section class="card stack">
      <Heading title={t.answer} help={t.answerHelp} />
      <NoteSender question={question} text={noteText(question, answer)} images={images} onSent={settle}>
        <Button variant="ghost" onClick={settle}>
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

/** A note has no choices, so the chosen options go into its text. */
function noteText(question: Question | undefined, written: Written): string {
  return answerLines(question ?? { options: [] }, written).join('\n')
}

type NoteSenderProps = {
  question: Question | undefined
  text: string
  images(): Promise<Blob[]>
  onSent(): void
  children: ComponentChildren
}

function NoteSender({ question, text, images, onSent, children }: NoteSenderProps): VNode {
  const t = useStrings(strings)
  const { api, toast } = useApp()
  const others = useResource(async () => (api.byLink ? [] : (await api.call('GET /runs')).items), {
    reloadOn: (event) => event.type === 'run',
  })
  const own = question?.agent.runEnded ? null : question?.run
  const runs = [...(own ? [own] : []), ...(others.data ?? []).filter((run) => run.live && run.id !== own?.id)]
  const [picked, setPicked] = useState('')
  const runId = (runs.find((run) => run.id === picked) ?? runs[0])?.id
  // Trying the same note again keeps its key, in case the first try got through.
  const idempotencyKey = useMemo(randomId, [text, runId])

  const send = useAction(
    async (id: string) => {
      const attachments = await Promise.all((await images()).map(async (image) => (await api.upload(image)).id))
      const body = { text, attachments, questionId: question?.id }
      await api.call('POST /runs/:id/notes', { params: { id }, body, idempotencyKey })
      toast(t.sent)
      onSent()
    },
    { inline: true },
  )
  const options = runs.map((run) => ({
    value: run.id,
    label: [run.project, run.branch, run.client, run === own && t.sameRun].filter(Boolean).join(' · ') || run.id,
  }))

  return (
    <>
      {runId && <Select label={t.run} value={runId} onValue={setPicked} options={options} />}
      {!runId && others.data && <p class="muted small">{t.noRun}</p>}
      {send.error && <Notice tone="danger">{send.error}</Notice>}
      <Actions>
        <CopyButton text={text} />
        {children}
        <Button variant="primary" busy={send.busy} disabled={!runId} onClick={() => runId && send.run(runId)}>
          {t.send}
        </Button>
      </Actions>
    </>
  )
}
