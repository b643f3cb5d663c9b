import './form.css'
import type { AnswerKind, Field, Question, Value } from '@beckon/contract'
import { isGiven } from '@beckon/contract/content'
import { formLines, problemOf } from '@beckon/contract/form'
import { limits } from '@beckon/contract/limits'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { useApp, useStrings } from '../../../app/index.ts'
import { canSeal, controls, seal } from './controls.tsx'
import { type FieldProblem, strings } from './strings.ts'

/** What a form adds to the screen of an open question. */
export type FormParts = {
  fields: VNode
  progress: VNode | false
  placeholder: string
  /** Whether it holds a secret, which is not among the draft's values. */
  hasSecret: boolean
  /** What is on its way, in words. */
  outgoing: string[]
  /** Checks the values and seals the secrets, for a `Destination`. If it cannot, it shows why and gives nothing. */
  complete(kind: AnswerKind): Promise<Value[] | undefined>
}

/** The text of this problem also states a field's bounds before anything is entered. */
const outOfBounds: Partial<Record<Field['kind'], FieldProblem>> = {
  number: 'range',
  text: 'length',
  choice: 'choice_count',
}

type FormProps = { question: Question; children(parts: FormParts): VNode }

export function Form({ question, children }: FormProps): VNode {
  const t = useStrings(strings)
  const { api, drafts, clock, lastEdit } = useApp()
  const { id, fields } = question
  const { values: drafted, sealed: sentBack, outgoing } = drafts.get(id)
  // A secret's text is held here and nowhere else, so it goes when the person leaves the question.
  const [secrets, setSecrets] = useState<Record<number, Value>>({})
  const [problems, setProblems] = useState<(FieldProblem | undefined)[]>([])
  const [active, setActive] = useState(fields.findIndex(({ kind }) => kind === 'choice' || kind === 'boolean'))
  const list = useRef<HTMLFieldSetElement>(null)
  const sealed = (outgoing && outgoing.to.kind !== 'note' ? outgoing.to.form : sentBack) ?? []
  const secretOf = (index: number): Value | undefined =>
    isGiven(sealed[index]) && !isGiven(secrets[index]) ? { sealed: true } : secrets[index]
  const values = fields.map(({ kind }, index) => (kind === 'secret' ? secretOf(index) : drafted?.[index]) ?? {})

  function fill(index: number, change: Value): void {
    if (fields[index]?.kind === 'secret') {
      setSecrets((held) => ({ ...held, [index]: change }))
      drafts.dispatch(id, { type: 'clearSecret', index })
    } else drafts.dispatch(id, { type: 'fill', index, change })
    setProblems((shown) => shown.map((problem, at) => (at === index ? undefined : problem)))
    lastEdit.value = { questionId: id, at: clock.now() }
  }
  function goTo(index: number): void {
    const part = list.current?.children[index]
    part?.scrollIntoView({ block: 'start' })
    part?.querySelector<HTMLElement>('input, textarea')?.focus({ preventScroll: true })
  }

  /** What to send in place of a field's value in the draft, or what is wrong with it. */
  async function prepare(field: Field, index: number, kind: AnswerKind): Promise<Value | FieldProblem> {
    const value: Value = values[index] ?? {}
    const { text = '' } = value
    if (!field.publicKey && [...text].length > limits.valueText) return 'too_long'
    // A dismissal carries the fields' text as it stands, and no secret.
    if (kind === 'decline') return {}
    if (!field.publicKey) return problemOf(field, value) ?? {}
    if (value.sealed) return sealed[index] ?? {}
    if (!isGiven(value)) return field.required ? (canSeal(api) ? 'required' : 'out_of_reach') : {}
    const bytes = new TextEncoder().encode(text)
    if (bytes.length > limits.secretBytes) return 'too_long'
    return seal(bytes, { questionId: id, index, key: field.publicKey }).then(
      (sealed) => ({ text: sealed }),
      () => 'not_sealed',
    )
  }
  async function complete(kind: AnswerKind): Promise<Value[] | undefined> {
    const prepared = await Promise.all(
      fields.map((field, index) => prepare({ ...field, required: field.required && kind === 'reply' }, index, kind)),
    )
    const found = prepared.map((result) => (typeof result === 'string' ? result : undefined))
    setProblems(found)
    if (!found.some(Boolean)) return prepared.filter((result) => typeof result !== 'string')
    goTo(found.findIndex(Boolean))
    return undefined
  }

  const parts = fields.map((field, index) => {
    const Control = controls[field.kind]
    const problem = problems[index]
    const above = [field.header, field.required && t.required].filter(Boolean).join(' · ')
    const bounds = (field.min ?? field.max) !== undefined && outOfBounds[field.kind]
    return (
      <fieldset key={index} class="form-part" data-kind={field.kind} onFocusIn={() => setActive(index)}>
        <legend dir="auto">
          {above && <span class="form-header muted small">{above} </span>}
          {field.label}
        </legend>
        {field.description && (
          <p class="muted small" dir="auto">
            {field.description}
          </p>
        )}
        <Control
          {...{ question, field }}
          name={`${id}.${index}`}
          value={values[index] ?? {}}
          hasKeys={index === active}
          onChange={(change) => fill(index, change)}
        />
        {problem && (
          <p class="field-error" role="alert">
            {t.problems[problem](field)}
          </p>
        )}
        {!problem && bounds && <p class="muted small">{t.problems[bounds](field)}</p>}
      </fieldset>
    )
  })
  const firstOpen = values.findIndex((value) => !isGiven(value))

  return children({
    fields: (
      <fieldset class="form-parts" disabled={outgoing !== null} ref={list}>
        {parts}
      </fieldset>
    ),
    // Send is in sight before the last field is.
    progress: fields.length > 1 && (
      <button type="button" class="form-progress" title={t.nextOpen} onClick={() => goTo(firstOpen)}>
        <span>{t.progress(values.filter(isGiven).length, fields.length)}</span>
        {values.map((value, index) => (
          <i key={index} data-given={isGiven(value)} />
        ))}
      </button>
    ),
    placeholder: fields.some(({ kind }) => kind === 'secret') ? t.besideSecret : t.whole,
    hasSecret: fields.some(({ kind }, index) => kind === 'secret' && isGiven(values[index])),
    outgoing: [...formLines(fields, outgoing?.written.values), ...sealed.filter(isGiven).map(() => t.sealedSecret)],
    complete,
  })
}
