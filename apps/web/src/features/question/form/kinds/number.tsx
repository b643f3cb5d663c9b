import { TextField } from '../../../../ui/index.ts'
import type { Control } from './kind.ts'

/** A text box, since a number box reports what it cannot read as empty, and would lose it from the draft. */
export const NumberControl: Control = ({ field: { label, integer, min = -1 }, value, onChange }) => (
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
