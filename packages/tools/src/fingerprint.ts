import { createHash } from 'node:crypto'
import type { Question } from '@beckon/contract'
import { type GivenQuestion, isBareMessage, rejoinIdentity } from '@beckon/contract/content'
import type { Image } from './images.ts'

const directoryLength = 16

/** A hash of the directory, then one of the content. Attachments count by their bytes: a screenshot's path is often reused. */
export function fingerprintOf(directory: string | undefined, content: GivenQuestion, images: Image[]): string {
  const hash = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('base64url')
  const whole = rejoinIdentity(
    content,
    images.map(({ bytes }) => hash(bytes)),
  )
  return hash(directory ?? '').slice(0, directoryLength) + hash(whole)
}

/** Whether content sent beside a handle is that of the handle's question. A handle works from any directory. */
export function repeatsQuestion(question: Question, content: GivenQuestion, fingerprint: string): boolean {
  if (question.fingerprint?.slice(directoryLength) === fingerprint.slice(directoryLength)) return true
  // Models that take `message` for required repeat it, and leave out the rest.
  return content.message === question.message && isBareMessage(content)
}
