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

// An option counts by its first word, as in "No, wait" and "✅ Yes".
const isYes = (label: string): boolean => /^[^\p{L}\d]*(yes|y|是的?)($|[\s,.:;!，。：；！])/iu.test(label)
const isNo = (label: string): boolean => /^[^\p{L}\d]*(no|n|否|不是?)($|[\s,.:;!，。：；！])/iu.test(label)
/** Unlike "No cache" or "N", it is a yes or a no whatever the other options are. */
const isPlain = (label: string): boolean => /^[^\p{L}\d]*(yes|no|是的?|否|不是?)\s*($|[,.:;!，。：；！])/iu.test(label)

/** The options that mean "go ahead". */
function agreeing(options: string[]): string[] {
  const yeses = options.filter(isYes)
  if (yeses.some(isPlain) || (yeses.length > 0 && options.some(isNo))) return yeses
  // Among codes such as `se` and `dk`, `no` is Norway.
  const areCodes = options.length > 2 && options.every((label) => /^[a-z]{2}$/i.test(label))
  return areCodes ? options : options.filter((label) => !(isNo(label) && isPlain(label)))
}

export function readOffer({ option, multiple, confirm, text, secret, approvals }: OfferOptions): Offer {
  if (multiple && !option) throw new UsageError('--multiple needs options. Give each with --option.')
  if (text || secret !== undefined) return { labels: [], passing: [], bare: false }
  if (!option) return { labels: ['Yes', 'No'], passing: [0], bare: !confirm && !approvals }
  if (option.some((label) => label.trim() === '')) throw new UsageError('An --option is empty. Give each some text.')
  const agreed = agreeing(option)
  if (agreed.length === 0) throw new UsageError('Every --option is a No. Add one that means yes.')
  if (approvals) {
    // The relay counts the first option as the vote, so that must not be No.
    return { labels: [...agreed, ...option.filter((label) => !agreed.includes(label))], passing: [0], bare: false }
  }
  const passing = option.flatMap((label, index) => (agreed.includes(label) ? [index] : []))
  return { labels: option, passing, bare: false }
}

/** With `--not-me`, a yes or no is a gate that needs one approval, so that a No reads as not approved. */
export function approvalsFor(offer: Offer, options: OfferOptions & { notMe?: boolean }): number | undefined {
  const isYesOrNo = offer.labels.length > 1 && offer.passing.length === 1 && offer.passing[0] === 0 && !options.multiple
  return options.approvals ?? (options.notMe && isYesOrNo ? 1 : undefined)
}

/** Words never stand for an option, whatever they say. */
export function passes({ labels, passing }: Offer, choices: number[]): boolean {
  return labels.length === 0 || (choices.length > 0 && choices.every((choice) => passing.includes(choice)))
}
