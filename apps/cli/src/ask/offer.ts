// What `beckon ask` offers a person, and which of their replies exit 0.
import { agreeing, approving } from '@beckon/contract/yes-or-no'
import { UsageError } from '../exit-codes.ts'

export type OfferOptions = {
  option?: string[]
  multiple?: boolean
  confirm?: boolean
  text?: boolean
  secret?: string
  approvals?: number
  notMe?: boolean
}

export type Offer = {
  labels: string[]
  /** The options that exit 0. With no options, any reply does. */
  passing: number[]
  /** No flag says what is asked for, so it is a yes or no. */
  bare: boolean
}

export function readOffer({ option, multiple, confirm, text, secret, approvals, notMe }: OfferOptions): Offer {
  if (multiple && !option) throw new UsageError('--multiple needs options. Give each with --option.')
  if (text || secret !== undefined) return { labels: [], passing: [], bare: false }
  if (!option) return { labels: ['Yes', 'No'], passing: [0], bare: !confirm && !approvals }
  if (option.some((label) => label.trim() === '')) throw new UsageError('An --option is empty. Give each some text.')
  const agreed = notMe && !approvals ? approving(option) : agreeing(option)
  if (agreed.length === 0) throw new UsageError('Every --option is a No. Add one that means yes.')
  if (approvals) {
    // The relay counts the first option as the vote, so that must not be No.
    return { labels: [...agreed, ...option.filter((label) => !agreed.includes(label))], passing: [0], bare: false }
  }
  const passing = option.flatMap((label, index) => (agreed.includes(label) ? [index] : []))
  return { labels: option, passing, bare: false }
}

/** Words never stand for an option, whatever they say. */
export function passes({ labels, passing }: Offer, choices: number[]): boolean {
  return labels.length === 0 || (choices.length > 0 && choices.every((choice) => passing.includes(choice)))
}
