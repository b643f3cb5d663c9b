import { type FieldKind, isWithin } from './kind.ts'

/** Narrower than `Number`, which also reads 0x10 and Infinity. A comma means different things in different places. */
const decimal = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i

export const number: FieldKind = {
  options: () => [],
  problem(field, { text }) {
    const amount = Number(text)
    if (!decimal.test(text.trim()) || !Number.isFinite(amount)) return 'not_a_number'
    if (field.integer && !Number.isSafeInteger(amount)) return 'not_whole'
    return isWithin(field, amount) ? undefined : 'range'
  },
}
