import { TextArea, TextField } from '../../../../ui/index.ts'
import type { Control } from './kind.ts'

const inputTypes = { email: 'email', uri: 'url', date: 'date', 'date-time': 'datetime-local' } as const

/** The browser's picker gives a local time to the minute. The value needs seconds and this device's offset too. */
function withOffset(local: string): string {
  const minutes = -new Date(local).getTimezoneOffset()
  const clock = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16)
  return `${local.slice(0, 16)}:00${minutes < 0 ? '-' : '+'}${clock}`
}

export const TextControl: Control = ({ field: { label, format }, value: { text = '' }, onChange }) => {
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
