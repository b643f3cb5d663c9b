import type { Question } from '@beckon/contract'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useStrings } from '../../app/index.ts'
import { Badge } from '../../ui/index.ts'
import { strings } from './strings.ts'

type OptionsProps = {
  question: Pick<Question, 'id' | 'options' | 'multiple' | 'severalOnRequest'>
  choices: number[]
  /** Whether the digit keys choose here. */
  hasKeys?: boolean
  /** Without it the options are only shown. */
  onChange?(choices: number[]): void
}

export function Options({ question, choices, hasKeys = true, onChange }: OptionsProps): VNode | null {
  const t = useStrings(strings)
  const { id, options, severalOnRequest } = question
  const [widened, setWidened] = useState<string>()
  const multiple = question.multiple || widened === id || choices.length > 1
  const keys = hasKeys ? 9 : 0
  if (options.length === 0) return null

  /** A second tap on the chosen option clears it, which a radio button does not do by itself. */
  function toggle(index: number): void {
    if (multiple) setWidened(id)
    if (choices.includes(index)) onChange?.(choices.filter((choice) => choice !== index))
    else onChange?.(multiple ? [...choices, index].sort((a, b) => a - b) : [index])
  }

  return (
    <fieldset class="options" disabled={!onChange}>
      <legend>
        {multiple ? t.chooseAny : t.chooseOne}
        {severalOnRequest && !multiple && onChange && (
          <button type="button" class="choose-several" onClick={() => setWidened(id)}>
            {t.chooseSeveral}
          </button>
        )}
      </legend>
      {options.map(({ label, description, preview, recommended }, index) => (
        <label key={index} class="option">
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={id}
            data-decides={id}
            checked={choices.includes(index)}
            data-key={index < keys ? index + 1 : undefined}
            onClick={() => toggle(index)}
          />
          <span class="option-text">
            <span dir="auto">
              {label} {recommended && <Badge tone="accent">{t.recommended}</Badge>}
            </span>
            {description && (
              <span class="muted small" dir="auto">
                {description}
              </span>
            )}
            {preview && (
              // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
              <code class="option-preview" tabIndex={0}>
                {preview}
              </code>
            )}
          </span>
          {index < keys && onChange && (
            <span class="option-key" aria-hidden="true">
              <kbd>{index + 1}</kbd>
            </span>
          )}
        </label>
      ))}
    </fieldset>
  )
}
