// Apart from the schemas, so that the shim can use these without loading the whole of zod.
import { limits } from './limits.ts'

/** PostgreSQL refuses NUL, and UTF-8 cannot hold a lone surrogate. */
export function storableText(value: string): string {
  return value.toWellFormed().replaceAll('\0', '\uFFFD')
}

export function longerThan(value: string, characters: number): boolean {
  if (value.length <= characters) return false
  let count = 0
  for (const _ of value) if (++count > characters) return true
  return false
}

/** The nearest name that the relay takes. A mark that turns the text around could disguise the extension. */
export function toFileName(name: string): string {
  const characters = [...name.toWellFormed().replace(/[/\\\p{Cc}\p{Bidi_Control}]/gu, '_')]
  const end = characters.slice(-limits.fileName).join('')
  return /^[.\s]*$/.test(end) ? 'file' : end
}
