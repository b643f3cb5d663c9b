// Which of a question's options say yes, judged by their labels.

// An option counts by its first word, as in "No, wait" and "✅ Yes".
const isYes = (label: string): boolean => /^[^\p{L}\d]*(yes|y|是的?)($|[\s,.:;!，。：；！])/iu.test(label)
const isNo = (label: string): boolean =>
  /^[^\p{L}\d]*(no|n|reject|deny|否|不是?|拒绝)($|[\s,.:;!，。：；！])/iu.test(label)
/** Unlike "No cache" or "N", it is a yes or a no whatever the other options are. */
const isPlain = (label: string): boolean =>
  /^[^\p{L}\d]*(yes|no|reject|deny|是的?|否|不是?|拒绝)\s*($|[,.:;!，。：；！])/iu.test(label)
/** As the first option it is the thing that is asked about, as in "Cancel the order?" with Cancel and Keep. */
const backsOut = (label: string, place: number): boolean =>
  place > 0 && /^[^\p{L}\d]*(cancel|abort|decline|取消|中止)\s*($|[,.:;!，。：；！])/iu.test(label)
const isApprove = (label: string): boolean => /^[^\p{L}\d]*(approve\b|批准)/iu.test(label)

/** The options that mean "go ahead". Where none says yes or no, all do. */
export function agreeing(options: string[]): string[] {
  const yeses = options.filter(isYes)
  if (yeses.some(isPlain) || (yeses.length > 0 && options.some(isNo))) return yeses
  // Among codes such as `se` and `dk`, `no` is Norway.
  const areCodes = options.length > 2 && options.every((label) => /^[a-z]{2}$/i.test(label))
  return areCodes
    ? options
    : options.filter((label, place) => !(isNo(label) && isPlain(label)) && !backsOut(label, place))
}

/** As `agreeing`, where someone else's approval is asked for. Beside Approve, an option such as Later is no yes. */
export function approving(options: string[]): string[] {
  const agreed = agreeing(options)
  return agreed.some(isApprove) ? agreed.filter(isApprove) : agreed
}

/** The place of the one option that says yes. Undefined for an open choice, such as one between regions. */
export function onlyYes(options: string[]): number | undefined {
  const [yes, ...others] = approving(options)
  if (yes === undefined || others.length > 0) return undefined
  return options.length > 1 || isApprove(yes) ? options.indexOf(yes) : undefined
}
