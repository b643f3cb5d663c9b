import type { Field, PublicKey, Question, Value } from '@beckon/contract'
import { bindingOf, sealing } from '@beckon/contract/form'
import { CompactEncrypt } from 'jose/jwe/compact/encrypt'
import { LockKeyhole } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { type Api, useApp, useStrings } from '../../../app/index.ts'
import { Button, Icon, LinkButton, Notice, TextArea, TextField } from '../../../ui/index.ts'
import { Options } from '../options.tsx'
import { strings } from './strings.ts'

type ControlProps = {
  question: Question
  field: Field
  /** Unique on the page. */
  name: string
  value: Value
  /** Whether the digit keys choose among its options. */
  hasKeys: boolean
  onChange(change: Value): void
}

/** What a person fills in for one kind of field. The form draws its label and what is wrong with it. */
type Control = (props: ControlProps) => VNode

const ChoiceControl: Control = ({ field, name, value, hasKeys, onChange }) => {
  const t = useStrings(strings)
  const { options = [], multiple = false, severalOnRequest = false } = field
  return (
    <>
      <Options
        question={{ id: name, options, multiple, severalOnRequest }}
        choices={value.choices ?? []}
        hasKeys={hasKeys}
        onChange={(choices) => onChange({ choices })}
      />
      {!field.optionsOnly && (
        <TextArea
          label={t.besideLabel(field.label)}
          hideLabel
          rows={1}
          dir="auto"
          placeholder={t.beside}
          value={value.text ?? ''}
          onValue={(text) => onChange({ text })}
        />
      )}
    </>
  )
}

const BooleanControl: Control = (props) => {
  const t = useStrings(strings)
  return <ChoiceControl {...props} field={{ ...props.field, options: [{ label: t.yes }, { label: t.no }] }} />
}

const inputTypes = { email: 'email', uri: 'url', date: 'date', 'date-time': 'datetime-local' } as const

/** The browser's picker gives a local time to the minute. The value needs seconds and this device's offset too. */
function withOffset(local: string): string {
  const minutes = -new Date(local).getTimezoneOffset()
  const clock = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16)
  return `${local.slice(0, 16)}:00${minutes < 0 ? '-' : '+'}${clock}`
}

const TextControl: Control = ({ field: { label, format }, value: { text = '' }, onChange }) => {
  if (!format) {
    return <TextArea label={label} hideLabel rows={2} dir="auto" value={text} onValue={(text) => onChange({ text })} />
  }
  const timed = format === 'date-time'
  return (
    <TextField
      label={label}
      hideLabel
      type={inputTypes[format]}
      max={timed ? '9999-12-31T23:59' : undefined}
      value={timed ? text.slice(0, 16) : text}
      onValue={(typed) => onChange({ text: timed && typed ? withOffset(typed) : typed })}
    />
  )
}

/** A text box, since a number box reports what it cannot read as empty, and would lose it from the draft. */
const NumberControl: Control = ({ field: { label, integer, min = -1 }, value, onChange }) => (
  <TextField
    label={label}
    hideLabel
    autocomplete="off"
    // A phone's keypad has no minus sign, and in some regions no point.
    inputMode={integer && min >= 0 ? 'numeric' : 'text'}
    value={value.text ?? ''}
    onValue={(text) => onChange({ text })}
  />
)

/** A browser has no cryptography outside a secure origin. */
export const canSeal = ({ byLink }: Api): boolean => !byLink && isSecureContext

export function seal(bytes: Uint8Array, to: { questionId: string; index: number; key: PublicKey }): Promise<string> {
  const header = { ...sealing, field: bindingOf(to.questionId, to.index) }
  // jose freezes the key that it is given.
  return new CompactEncrypt(bytes).setProtectedHeader(header).encrypt({ ...to.key })
}

const SecretControl: Control = ({ question, field, value: { text = '', sealed }, onChange }) => {
  const t = useStrings(strings)
  const { api } = useApp()
  const [shown, setShown] = useState(false)
  const clear = (
    <Button decides onClick={() => onChange({ text: '' })}>
      {t.clear}
    </Button>
  )
  if (sealed) {
    return (
      <Notice icon={LockKeyhole} actions={clear}>
        {t.stillSealed}
      </Notice>
    )
  }
  if (api.byLink) {
    return <Notice actions={<LinkButton href={`/q/${question.id}`}>{t.signIn}</LinkButton>}>{t.needsSignIn}</Notice>
  }
  if (!canSeal(api)) return <Notice tone="warning">{t.needsHttps}</Notice>

  // A password box drops line breaks, which would ruin a PEM key. So such a paste is kept whole, and cannot be edited.
  const lines = text.trim().split('\n').length
  function keepLines(event: ClipboardEvent): void {
    const pasted = event.clipboardData?.getData('text/plain') ?? ''
    if (!pasted.trim().includes('\n')) return
    event.preventDefault()
    // Some programs refuse a key that lacks its last line break.
    const lastBreak = /\r?\n/.exec(pasted.slice(pasted.trimEnd().length))?.[0] ?? ''
    onChange({ text: pasted.trim() + lastBreak })
  }
  /** A phone's keyboard pastes without a paste event, so any change of more than one character counts as a paste. */
  const type = (typed: string): void =>
    onChange({ text: Math.abs(typed.length - text.length) === 1 ? typed : typed.trim() })

  return (
    <>
      <div class="secret-row">
        <TextField
          label={field.label}
          hideLabel
          placeholder={t.secret}
          type={shown && lines === 1 ? 'text' : 'password'}
          // Or the browser offers the relay's own password here, and offers to replace it with this.
          autocomplete="one-time-code"
          autocapitalize="off"
          spellcheck={false}
          readOnly={lines > 1}
          hint={lines > 1 ? t.pastedLines(lines) : text !== text.trim() && t.outerSpace}
          value={text.replace(/[\r\n]/g, '')}
          onValue={type}
          onPaste={keepLines}
        />
        {lines > 1 ? clear : <Button onClick={() => setShown(!shown)}>{shown ? t.hide : t.show}</Button>}
      </div>
      <p class="secret-note muted small">
        <Icon icon={LockKeyhole} size={16} />
        <span>{t.sealedFor(question.run?.host)}</span>
      </p>
    </>
  )
}

export const controls: Record<Field['kind'], Control> = {
  choice: ChoiceControl,
  text: TextControl,
  number: NumberControl,
  boolean: BooleanControl,
  secret: SecretControl,
}
