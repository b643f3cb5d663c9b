import { inFlightBytes } from '@beckon/contract'
import { describeBytes, RelayError } from '../../platform/errors.ts'
import type { Share } from '../../platform/in-flight.ts'

/** A call keeps its whole message while it waits, and as text that can take four times the bytes that were sent. */
export function coverMessage(share: Share, message: unknown): void {
  let bytes = 0
  const values = [message]
  for (const value of values) {
    if (typeof value === 'string') bytes += memoryOf(value)
    else if (Array.isArray(value)) values.push(...value)
    else if (typeof value === 'object' && value !== null) values.push(...Object.entries(value).flat())
  }
  if (bytes > inFlightBytes.token) {
    const limit = describeBytes(inFlightBytes.token)
    const fix = 'Send less, with images in base64 and lists as arrays.'
    throw new RelayError('limit_exceeded', `The message's text takes more than the limit of ${limit} of memory. ${fix}`)
  }
  share.cover(bytes)
}

/** One character beyond Latin-1 doubles a string, and a list in a string is kept twice: as it came, and as it is read. */
function memoryOf(text: string): number {
  const width = /[\u0100-\uffff]/.test(text) ? 2 : 1
  if (!/^\s*[[{]/.test(text)) return text.length * width
  return text.length * (width + (text.includes('\\u') ? 2 : width))
}
