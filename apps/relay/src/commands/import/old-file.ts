import { extname } from 'node:path'
import { parse, TomlError } from 'smol-toml'
import { parseJsonc, readTextFile } from '../../config/read-file.ts'
import { OperatorError } from '../../platform/errors.ts'

/** ai-intervention-agent's settings in the order of its file, under keys such as `notification.bark_url`. */
export type OldSettings = Map<string, unknown>

export function readOldFile(file: string): OldSettings {
  return parseOldFile(readTextFile(file), file)
}

export function parseOldFile(text: string, file: string): OldSettings {
  const sections = isToml(text, file) ? parseToml(text, file) : parseJsonc(text, file)
  const old: OldSettings = new Map()
  for (const { key: section, value } of sections) {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) old.set(section, value)
    else for (const [key, inner] of Object.entries(value)) old.set(`${section}.${key}`, inner)
  }
  if (![...old.keys()].some((key) => /^(notification|web_ui|network_security|feedback)\./.test(key))) {
    throw new OperatorError(
      `${file} has none of ai-intervention-agent's settings. Give its config.jsonc or config.toml.`,
    )
  }
  return old
}

/** The content decides where it can, since a copy may have been given any name. */
function isToml(text: string, file: string): boolean {
  if (/^\s*[{/]/.test(text)) return false
  return extname(file).toLowerCase() === '.toml' || /^\s*\[\s*\w+\s*\]/m.test(text)
}

function parseToml(text: string, file: string): { key: string; value: unknown }[] {
  try {
    return Object.entries(parse(text)).map(([key, value]) => ({ key, value }))
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    // The rest of the message quotes the lines around the fault, which may hold the Bark key.
    const reason = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '')
    throw new OperatorError(`${file}:${error.line}: This is not valid TOML: ${reason}.`)
  }
}
