import { isUtf8 } from 'node:buffer'
import { readFileSync } from 'node:fs'
import { closest } from 'fastest-levenshtein'
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser'
import { OperatorError, reasonOf } from '../platform/errors.ts'
import { readSetting } from './kinds.ts'
import { type SettingName, settingList } from './settings.ts'

export type FileSettings = Map<SettingName, { value: unknown; line: number }>

const interventionAgentSections = ['notification', 'web_ui', 'network_security', 'feedback']

export function readConfigFile(file: string): FileSettings {
  return parseConfig(readTextFile(file), file)
}

export function parseConfig(text: string, file: string): FileSettings {
  const found: FileSettings = new Map()
  for (const { key, value, line, entryLines } of parseJsonc(text, file)) {
    if (key === '$schema') continue
    const setting = settingList.find((candidate) => candidate.key === key)
    if (!setting) throw new OperatorError(`${file}:${line}: ${unknownKey(key)}`)
    const earlier = found.get(setting.name)
    if (earlier) throw new OperatorError(`${file}:${line}: "${key}" is also set on line ${earlier.line}. Keep one.`)
    if (value === null || value === '') continue
    const place = (entry?: number) => `${file}:${entryLines[entry ?? -1] ?? line}: "${key}"`
    found.set(setting.name, { value: readSetting(setting, value, place), line })
  }
  return found
}

function unknownKey(key: string): string {
  if (interventionAgentSections.includes(key)) {
    const fix = 'Move the file out of this directory, then run `beckon-relay import FILE --user NAME`.'
    return `"${key}" is a section of ai-intervention-agent's settings. ${fix}`
  }
  const keys = settingList.map((setting) => setting.key)
  const folded = key.toLowerCase().replace(/^beckon_/, '')
  const nearest = keys.find((known) => folded.length > 3 && known.includes(folded)) ?? closest(folded, keys)
  return `There is no setting ${JSON.stringify(key)}. The nearest is "${nearest}".`
}

type JsoncEntry = {
  key: string
  value: unknown
  line: number
  /** The line of each entry, if the value is an array. */
  entryLines: number[]
}

const syntaxHints: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'Put keys and text in straight double quotes, and begin comments with //',
  CommaExpected: 'A comma is missing before this',
  ColonExpected: 'A colon is missing after the key',
  ValueExpected: 'A value is missing',
  PropertyNameExpected: 'A key in double quotes is missing',
  CloseBraceExpected: 'A closing } is missing',
  CloseBracketExpected: 'A closing ] is missing',
  EndOfFileExpected: 'Something follows the closing }',
  UnexpectedEndOfComment: 'A comment is not closed with */',
  UnexpectedEndOfString: 'A closing quote is missing',
  InvalidEscapeCharacter: 'Write each backslash twice, or use forward slashes',
  InvalidUnicode: 'Write each backslash twice, or use forward slashes',
}

/** The entries of a JSON object that may have comments and trailing commas. A file with no object has none. */
export function parseJsonc(text: string, file: string): JsoncEntry[] {
  const lineAt = ({ offset }: { offset: number }) => text.slice(0, offset).split('\n').length
  const errors: ParseError[] = []
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [error] = errors
  if (error) {
    const hint = syntaxHints[printParseErrorCode(error.error)] ?? 'Correct the value here'
    throw new OperatorError(`${file}:${lineAt(error)}: This is not valid JSON. ${hint}.`)
  }
  if (root && root.type !== 'object') {
    throw new OperatorError(`${file}:${lineAt(root)}: The settings must be one object, between { and }.`)
  }
  return (root?.children ?? []).flatMap((property: Node) => {
    const [key, value] = property.children ?? []
    if (!key || !value) return []
    const entryLines = value.type === 'array' ? (value.children ?? []).map(lineAt) : []
    return { key: key.value, value: getNodeValue(value), line: lineAt(key), entryLines }
  })
}

/** A file's text as any editor may have saved it: UTF-8 or UTF-16, with or without a BOM, and any line ending. */
export function readTextFile(file: string): string {
  return decode(readBytes(file), file).replace(/\r\n?/g, '\n')
}

function readBytes(file: string): Buffer {
  try {
    return readFileSync(file)
  } catch (cause) {
    throw new OperatorError(`Cannot read ${file}: ${reasonOf(cause)}. Check the path and its permissions.`, { cause })
  }
}

function decode(bytes: Buffer, file: string): string {
  // A settings file begins with an ASCII character, so in UTF-16 with no BOM one of its first two bytes is zero.
  const [first, second] = bytes
  if ((first === 0xff && second === 0xfe) || second === 0) return new TextDecoder('utf-16le').decode(bytes)
  if ((first === 0xfe && second === 0xff) || first === 0) return new TextDecoder('utf-16be').decode(bytes)
  const text = new TextDecoder().decode(bytes)
  if (isUtf8(bytes)) return text
  // A legacy code page cannot be told from another, and a guess would garble a path or a prompt. Comments may be.
  const line = text.split(/\r\n?|\n/).findIndex((row) => /^(?!\s*(\/\/|#|\/?\*)).*["'].*\uFFFD.*["']/.test(row)) + 1
  if (line > 0) throw new OperatorError(`${file}:${line}: This is neither UTF-8 nor UTF-16. Save the file as UTF-8.`)
  return text
}
