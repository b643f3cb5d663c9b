import type { ComponentChildren, HTMLAttributes, TextareaHTMLAttributes, VNode } from 'preact'
import { useId, useLayoutEffect, useRef } from 'preact/hooks'
import { Notice } from './feedback.tsx'

type Labelled = {
  label: string
  /** Keeps the label for screen readers only, as in a row that already names the control. */
  hideLabel?: boolean
  hint?: ComponentChildren
  error?: string | null
}
type Bound<Value> = { value: Value; onValue(value: Value): void }
type ControlProps = { id: string; class: string; 'aria-describedby'?: string; 'aria-invalid'?: boolean }

function Field({ label, hideLabel, hint, error, control }: Labelled & { control(props: ControlProps): VNode }): VNode {
  const id = useId()
  const note = error || hint
  return (
    <div class="field">
      <label for={id} class={hideLabel ? 'visually-hidden' : undefined}>
        {label}
      </label>
      {control({
        id,
        class: 'input',
        'aria-describedby': note ? `${id}-note` : undefined,
        'aria-invalid': Boolean(error),
      })}
      {note && (
        <p id={`${id}-note`} class={error ? 'field-error' : 'muted small'} role={error ? 'alert' : undefined}>
          {note}
        </p>
      )}
    </div>
  )
}

type TextFieldProps = Labelled &
  Bound<string> &
  Omit<HTMLAttributes<HTMLInputElement>, 'role'> & {
    type?: 'text' | 'password' | 'url' | 'search' | 'number' | 'time' | 'date' | 'datetime-local' | 'email'
    name?: string
    placeholder?: string
    autocomplete?: string
    required?: boolean
    disabled?: boolean
    readOnly?: boolean
    minLength?: number
    maxLength?: number
    min?: number | string
    max?: number | string
    step?: number | string
  }

export function TextField({ label, hideLabel, hint, error, onValue, type, ...rest }: TextFieldProps): VNode {
  // Preact would set `autocorrect` as a property, for which "off" is true. With a capital it sets the attribute.
  const uncorrected = rest.spellcheck === false && { autoCorrect: 'off' }
  return (
    <Field
      {...{ label, hideLabel, hint, error }}
      control={(props) => (
        // Preact types an input by one literal `type` at a time. These all take the same attributes.
        <input
          type={type as 'text'}
          {...rest}
          {...uncorrected}
          {...props}
          onInput={(event) => onValue(event.currentTarget.value)}
        />
      )}
    />
  )
}

type TextAreaProps = Labelled & Bound<string> & Omit<TextareaHTMLAttributes, 'value'>

export function TextArea({ label, hideLabel, hint, error, onValue, ...rest }: TextAreaProps): VNode {
  return (
    <Field
      {...{ label, hideLabel, hint, error }}
      control={(props) => (
        <textarea rows={3} {...rest} {...props} onInput={(event) => onValue(event.currentTarget.value)} />
      )}
    />
  )
}

type Choices<Value> = Bound<Value> & { options: readonly { value: Value; label: string }[] }

export function Select<Value extends string>({
  value,
  onValue,
  options,
  disabled,
  ...field
}: Labelled & Choices<Value> & { disabled?: boolean }): VNode {
  function choose(index: number): void {
    const option = options[index]
    if (option) onValue(option.value)
  }
  return (
    <Field
      {...field}
      control={(props) => (
        <select
          {...props}
          value={value}
          disabled={disabled}
          onChange={(event) => choose(event.currentTarget.selectedIndex)}
        >
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      )}
    />
  )
}

/** A segmented choice of one among a few. To the keyboard and to screen readers it is a group of radio buttons. */
export function Tabs<Value extends string>({
  label,
  value,
  onValue,
  options,
}: { label: string } & Choices<Value>): VNode {
  const name = useId()
  return (
    <fieldset class="tabs" aria-label={label}>
      {options.map((option) => (
        <label key={option.value}>
          <input
            class="fills-label"
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onValue(option.value)}
          />
          {option.label}
        </label>
      ))}
    </fieldset>
  )
}

type SwitchProps = Bound<boolean> & { label: string; hint?: ComponentChildren; disabled?: boolean }

/** A whole row of a `List`. */
export function SwitchRow({ label, hint, value, onValue, disabled }: SwitchProps): VNode {
  return (
    <li>
      <label class="row">
        <span class="row-text">
          {label}
          {hint && <span class="muted small">{hint}</span>}
        </span>
        <input
          class="switch"
          type="checkbox"
          role="switch"
          data-decides
          checked={value}
          aria-checked={value}
          disabled={disabled}
          onChange={(event) => onValue(event.currentTarget.checked)}
        />
      </label>
    </li>
  )
}

type FormProps = { onSubmit(): void; error?: string | null; children: ComponentChildren }

/** Stacks its fields, with the failure of the last submit above them. */
export function Form({ onSubmit, error, children }: FormProps): VNode {
  const form = useRef<HTMLFormElement>(null)
  // The top of a long form is out of sight by the time its button is pressed.
  useLayoutEffect(() => {
    if (error) form.current?.firstElementChild?.scrollIntoView({ block: 'nearest' })
  }, [error])
  return (
    <form
      ref={form}
      class="stack"
      onSubmit={(event) => {
        event.preventDefault()
        onSubmit()
      }}
    >
      {error && <Notice tone="danger">{error}</Notice>}
      {children}
    </form>
  )
}
