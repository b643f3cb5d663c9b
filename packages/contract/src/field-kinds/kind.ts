import type { Field, Option, Value } from '../fields.ts'

/** What can be wrong with a value. The relay and the app each have their own words for these. */
export type Problem =
  | 'required'
  | 'no_such_option'
  | 'only_one'
  | 'options_only'
  | 'choice_count'
  | 'length'
  | 'format'
  | 'not_a_number'
  | 'not_whole'
  | 'range'
  | 'not_sealed'

/** The rules of one kind of field. The app checks a value with the same code as the relay. */
export type FieldKind = {
  /** What a value's `choices` point into. */
  options(field: Field): Option[]
  /** Of a value that is not empty, and whose choices exist. */
  problem(field: Field, value: Required<Omit<Value, 'sealed'>>): Problem | undefined
}

export const isWithin = ({ min = -Infinity, max = Infinity }: Field, amount: number): boolean =>
  amount >= min && amount <= max
