import type { Field } from '../fields.ts'
import { type FieldKind, isWithin } from './kind.ts'

/** `Date.parse` takes the 30th of February for a day in March. */
const isDate = (text: string): boolean => new Date(`${text}T00:00Z`).toJSON()?.slice(0, 10) === text

const formats: Record<NonNullable<Field['format']>, (text: string) => boolean> = {
  email: (text) => /^[^\s@]+@[^\s@.]+(\.[^\s@.]+)+$/.test(text),
  uri: (text) => !/\s/.test(text) && URL.canParse(text),
  date: isDate,
  'date-time': (text) =>
    isDate(text.slice(0, 10)) && /^T([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(text.slice(10)),
}

export const text: FieldKind = {
  options: () => [],
  problem(field, value) {
    if (!isWithin(field, [...value.text].length)) return 'length'
    return field.format && !formats[field.format](value.text) ? 'format' : undefined
  },
}
