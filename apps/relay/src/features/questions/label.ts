import { randomInt } from 'node:crypto'

/** No 0, 1, i, l or o, since people read a label out and search for it. */
const alphabet = '23456789abcdefghjkmnpqrstuvwxyz'

/** A short name for people, such as `my-project-7k3f`. It need not be unique, and grants nothing. */
export function makeLabel(project: string | undefined): string {
  const words = project?.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['question']
  const slug = [...words.join('-')].slice(0, 32).join('').replace(/-$/, '')
  return `${slug}-${Array.from({ length: 4 }, () => alphabet[randomInt(alphabet.length)]).join('')}`
}

/** Its end is still enough for its asker to find the question in history. */
export const withoutProject = (label: string): string => `…${label.slice(label.lastIndexOf('-'))}`
