import type { Question } from '@beckon/contract'
import { pairsOf } from '@beckon/contract/form'
import { Check, LockKeyhole } from 'lucide'
import type { VNode } from 'preact'
import { defineStrings, useStrings } from '../../app/index.ts'
import { Icon } from '../../ui/index.ts'

const strings = defineStrings({
  en: { open: 'Left open', sealed: 'Sent sealed', lost: 'Sent sealed, but not saved', yes: 'Yes', no: 'No' },
  'zh-CN': { open: '未回答', sealed: '已加密发送', lost: '已加密发送，但未能保存', yes: '是', no: '否' },
})

/** Each field of a closed form, with its answer. */
export function FormSummary({ question: { fields, answer } }: { question: Question }): VNode {
  const t = useStrings(strings)
  return (
    <dl class="form-summary">
      {pairsOf(fields, answer?.values).map(({ field, given, chosen, text }, index) => (
        <div key={index}>
          <dt class="muted small" dir="auto">
            {field.label}
          </dt>
          {!given && <dd class="muted">{t.open}</dd>}
          {given && field.kind === 'secret' && (
            <dd class="answer-choice">
              <Icon icon={LockKeyhole} size={16} />
              <span>{answer?.values?.[index]?.lost ? t.lost : t.sealed}</span>
            </dd>
          )}
          {chosen.map((label, at) => (
            <dd key={at} class="answer-choice">
              <Icon icon={Check} size={16} />
              <span>{field.kind !== 'boolean' ? label : answer?.values?.[index]?.choices?.[at] ? t.no : t.yes}</span>
            </dd>
          ))}
          {text && <dd dir="auto">{text}</dd>}
        </div>
      ))}
    </dl>
  )
}
