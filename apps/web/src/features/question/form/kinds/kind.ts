import type { Field, Question, Value } from '@beckon/contract'
import type { VNode } from 'preact'

export type ControlProps = {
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
export type Control = (props: ControlProps) => VNode
