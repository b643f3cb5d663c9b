import './earlier.css'
import type { EarlierAnswer, Question } from '@beckon/contract'
import { answerLines, type Written, writtenOf } from '@beckon/contract/content'
import { CornerDownLeft } from 'lucide'
import type { VNode } from 'preact'
import { type Draft, defineStrings, useStrings } from '../../app/index.ts'
import { Button, RelativeTime } from '../../ui/index.ts'

const strings = defineStrings({
  en: { before: (by: string): string => `Answered before by ${by}`, use: 'Use this answer' },
  'zh-CN': { before: (by) => `${by} 之前回答过`, use: '填入此回答' },
})

type EarlierProps = {
  question: Question
  earlier: EarlierAnswer
  draft: Draft
  onChange(change: Partial<Written>): void
}

/** The last answer to the same question. A tap only fills the draft, and adds to any text that is there. */
export function Earlier({ question, earlier, draft, onChange }: EarlierProps): VNode {
  const t = useStrings(strings)
  const { questionId, by, at, choices } = earlier
  const text = draft.text.includes(earlier.text)
    ? draft.text
    : [draft.text.trimEnd(), earlier.text].filter(Boolean).join('\n')
  return (
    <section class="card earlier">
      <a class="muted small" href={`/q/${questionId}`}>
        {t.before(by)} · <RelativeTime at={at} />
      </a>
      <p dir="auto">{answerLines(question, writtenOf(earlier)).join('\n')}</p>
      <Button icon={CornerDownLeft} onClick={() => onChange({ choices, text })}>
        {t.use}
      </Button>
    </section>
  )
}
