import './earlier.css'
import type { EarlierAnswer, Question, Value } from '@beckon/contract'
import { type Written, writtenOf } from '@beckon/contract/content'
import { answerInWords } from '@beckon/contract/form'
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
  const { questionId, by, at, choices, values } = earlier
  const text = draft.text.includes(earlier.text)
    ? draft.text
    : [draft.text.trimEnd(), earlier.text].filter(Boolean).join('\n')
  // A field has room for one value, so one that the person has typed in stays as it is.
  const withTyped = (value: Value, index: number): Value =>
    draft.values?.[index]?.text?.trim() ? draft.values[index] : value
  return (
    <section class="card earlier">
      <a class="muted small" href={`/q/${questionId}`}>
        {t.before(by)} · <RelativeTime at={at} />
      </a>
      <p dir="auto">{answerInWords(question, writtenOf(earlier)).join('\n')}</p>
      <Button icon={CornerDownLeft} decides onClick={() => onChange({ choices, text, values: values?.map(withTyped) })}>
        {t.use}
      </Button>
    </section>
  )
}
