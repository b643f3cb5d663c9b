// Reads the values of `--approvals` and `--timeout`.
import { limits } from '@beckon/contract/limits'
import { InvalidArgumentError } from 'commander'
import { UsageError } from '../exit-codes.ts'

export function parseApprovals(text: string): number {
  const count = /^\d+$/.test(text) ? Number(text) : 0
  if (count < 1 || count > limits.approvals)
    throw new InvalidArgumentError(`Give a whole number from 1 to ${limits.approvals}.`)
  return count
}

const unitSeconds: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 }

/** Seconds, from `90`, `10m`, `1.5h`, `2 days` or `1h30m`. */
export function parseDuration(text: string): number {
  const part = /(\d+(?:\.\d+)?) *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?|d(?:ays?)?)(?![a-z]) */g
  const given = text
    .trim()
    .toLowerCase()
    .replace(/^[\d.]+$/, '$&s')
  let seconds = 0
  for (const [, amount, unit = ''] of given.matchAll(part))
    seconds += Number(amount) * (unitSeconds[unit.charAt(0)] ?? 1)
  if (given.replace(part, '') !== '' || seconds === 0) {
    throw new UsageError(`--timeout "${text}" is not a length of time. Write it as 90 (seconds), 10m, 2h or 7d.`)
  }
  if (seconds > limits.questionLifeMaxSeconds) {
    throw new UsageError(`--timeout ${text} is over the limit of ${limits.questionLifeMaxSeconds / 86_400} days.`)
  }
  return seconds
}
