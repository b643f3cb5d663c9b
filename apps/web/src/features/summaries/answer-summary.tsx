import './summaries.css'
import type { AnswerKind, Gate, Question, QuestionState } from '@beckon/contract'
import { chosenLabels } from '@beckon/contract/content'
import { Check } from 'lucide'
import type { VNode } from 'preact'
import { defineStrings, useStrings } from '../../app/index.ts'
import { Badge, Icon, lazy } from '../../ui/index.ts'
import { Attachments, CommentList } from '../files/index.ts'
import { VerdictLabel } from '../permission/index.ts'

const strings = defineStrings({
  en: {
    open: 'Open',
    reply: 'Answered',
    finish: 'Finished',
    decline: 'Dismissed',
    withdrawn: 'Withdrawn',
    expired: 'Expired',
    pending: 'Awaiting approval',
    approved: 'Approved',
    not_approved: 'Not approved',
  },
  'zh-CN': {
    open: '待回答',
    reply: '已回答',
    finish: '已结束',
    decline: '已忽略',
    withdrawn: '已撤回',
    expired: '已过期',
    pending: '待批准',
    approved: '已批准',
    not_approved: '未批准',
  },
})

export const FormSummary = lazy(async () => (await import('./form-summary.tsx')).FormSummary)

const tones = {
  open: 'accent',
  reply: 'success',
  finish: 'success',
  decline: 'neutral',
  withdrawn: 'neutral',
  expired: 'warning',
  pending: 'accent',
  approved: 'success',
  not_approved: 'danger',
} as const

type Outcome = { state: QuestionState; gate: Gate | null; answer: { kind: AnswerKind } | null }

export function StateBadge({ question: { state, gate, answer } }: { question: Outcome }): VNode {
  const outcome = gate ?? (state === 'answered' ? (answer?.kind ?? 'reply') : state)
  return <Badge tone={tones[outcome]}>{useStrings(strings)[outcome]}</Badge>
}

/** The chosen options, values, text, comments and attachments of a question's answer. */
export function AnswerSummary({ question }: { question: Question }): VNode | null {
  const { answer, options } = question
  if (!answer) return null
  const { comments } = answer
  return (
    <div class="answer-summary">
      {answer.values && <FormSummary question={question} />}
      {chosenLabels({ options }, answer).map((label, index) => (
        <p key={index} class="answer-choice">
          <Icon icon={Check} size={16} />
          <span>{question.kind === 'permission' ? <VerdictLabel label={label} /> : label}</span>
        </p>
      ))}
      {answer.text && <p dir="auto">{answer.text}</p>}
      {comments.length > 0 && <CommentList comments={comments} />}
      <Attachments attachments={answer.attachments} />
    </div>
  )
}
