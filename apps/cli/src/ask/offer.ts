// What `beckon ask` offers a person, and which of their replies exit 0.
import { UsageError } from '../exit-codes.ts'

export type OfferOptions = {
  option?: string[]
  multiple?: boolean
  confirm?: boolean
  text?: boolean
  secret?: string
  approvals?: number
}

export type Offer = {
  labels: string[]
  /** The options that exit 0. With no options, any reply does. */
  passing: number[]
  /** No flag says what is asked for, so it is a yes or no. */
  bare: boolean
}

// An option counts by its first word, as in "No, wait".
const isYes = (label: string): boolean => /^\s*(yes|y|是的?)($|[\s,.:;!，。：；！])/i.test(label)
const isNo = (label: string): boolean => /^\s*(no|n|否|不是?)($|[\s,.:;!，。：；！])/i.test(label)

export function readOffer({ option, multiple, confirm, text, secret, approvals }: OfferOptions): Offer {
  if (multiple && !option) throw new UsageError('--multiple needs options. Give each with --option.')
  if (text || secret !== undefined) return { labels: [], passing: [], bare: false }
  if (!option) return { labels: ['Yes', 'No'], passing: [0], bare: !confirm && !approvals }
  if (option.some((label) => label.trim() === '')) throw new UsageError('An --option is empty. Give each some text.')
  const confirms = option.some(isYes) && option.some(isNo)
  if (approvals) {
    // The relay counts the first option as the vote, so that must not be No.
    const labels = confirms ? [...option.filter(isYes), ...option.filter((label) => !isYes(label))] : option
    return { labels, passing: [0], bare: false }
  }
  const passing = option.flatMap((label, index) => (!confirms || isYes(label) ? [index] : []))
  return { labels: option, passing, bare: false }
}

/** Words never stand for an option, whatever they say. */
export function passes({ labels, passing }: Offer, choices: number[]): boolean {
  return labels.length === 0 || (choices.length > 0 && choices.every((choice) => passing.includes(choice)))
}
