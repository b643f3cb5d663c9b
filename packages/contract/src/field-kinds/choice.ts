import { type FieldKind, isWithin } from './kind.ts'

export const choice: FieldKind = {
  options: ({ options = [] }) => options,
  problem(field, { choices, text }) {
    if (choices.length > 1 && !field.multiple && !field.severalOnRequest) return 'only_one'
    if (field.optionsOnly && text.trim()) return 'options_only'
    return isWithin(field, choices.length) ? undefined : 'choice_count'
  },
}
