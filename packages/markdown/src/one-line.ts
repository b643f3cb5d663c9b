import { withoutTerminalEscapes } from './repair.ts'

/** Controls, and the marks that reorder text or hide in it. Joiners stay, since emoji and some scripts need them. */
export const invisible = /[^\P{Cc}\n\t]|[\u200B\u200E\u200F\u202A-\u202E\u2060-\u2069\uFEFF]/gu

/** For text that is not Markdown, such as a title or an option. */
export function oneLine(text: string): string {
  return withoutTerminalEscapes(text).replace(invisible, '').replace(/\s+/g, ' ').trim()
}
