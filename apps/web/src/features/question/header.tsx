import type { Question } from '@beckon/contract'
import { Info, MessagesSquare } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useApp, useStrings } from '../../app/index.ts'
import { BackLink, Dialog, IconButton, Logo } from '../../ui/index.ts'
import { Thread } from '../runs/index.ts'
import { clientName, RunLine } from '../summaries/index.ts'
import { Details } from './on-demand.ts'
import { strings } from './strings.ts'

export function QuestionHeader({ question }: { question: Question }): VNode {
  const t = useStrings(strings)
  const { api, router, wide, session } = useApp()
  const [dialog, setDialog] = useState<'thread' | 'details' | null>(null)
  const close = (): void => setDialog(null)
  const filters = new URLSearchParams(router.place.value.query)
  const fromHistory = filters.get('from') === 'history'
  filters.delete('from')
  const { run, label } = question
  // A run's thread is its owner's: a teammate sees only the questions that were sent to them.
  const hasThread = run && question.owner === session.me.value?.name

  return (
    <div class="question-header">
      {api.byLink ? (
        <Logo size={28} />
      ) : (
        (fromHistory || !wide.value) && <BackLink href={fromHistory ? `/history?${filters}`.replace(/\?$/, '') : '/'} />
      )}
      <div class="question-source">
        <RunLine run={run && { ...run, client: undefined }} fallback={t.question} />
        <span class="question-label truncate" title={label}>
          {run?.client && `${clientName(run.client)} · `}
          {label}
        </span>
      </div>
      {hasThread && (
        <IconButton icon={MessagesSquare} label={t.thread} data-key="t" onClick={() => setDialog('thread')} />
      )}
      <IconButton icon={Info} label={t.details} data-key="i" onClick={() => setDialog('details')} />
      {dialog === 'thread' && run && (
        <Dialog title={t.thread} onClose={close} wide>
          <Thread runId={run.id} exceptQuestionId={question.id} />
        </Dialog>
      )}
      {dialog === 'details' && (
        <Dialog title={t.details} onClose={close}>
          <Details question={question} />
        </Dialog>
      )}
    </div>
  )
}
