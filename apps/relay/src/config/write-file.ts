import { statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { replaceFile } from '@beckon/client/whole-file'
import { applyEdits, modify } from 'jsonc-parser'
import * as z from 'zod'
import { OperatorError, reasonOf } from '../platform/errors.ts'
import { giveToOwnerOf, makePrivateDirectory } from '../platform/files.ts'
import type { LoadedConfig } from './load.ts'
import { readTextFile } from './read-file.ts'
import { settingList } from './settings.ts'

const schemaName = 'config.schema.json'

/** Lets an editor complete and check `config.jsonc`. */
export function configJsonSchema(): Record<string, unknown> {
  const properties = settingList.map(({ name, key, kind, about, default: value }) => {
    const described = kind.schema.describe(about)
    return [key, value === null || name === 'dataDir' ? described : described.default(value)]
  })
  const file = z.strictObject({ $schema: z.string(), ...Object.fromEntries(properties) }).partial()
  return file
    .meta({ title: 'Settings of beckon-relay', allowTrailingCommas: true })
    .toJSONSchema({ target: 'draft-07' })
}

/** Every setting, explained and commented out, so that the file pins no default. */
export function starterText(): string {
  const entries = settingList.map(({ key, about, example, default: value }) => {
    const shown = JSON.stringify(example ?? value).replaceAll('","', '", "')
    return `  // ${about}\n  // "${key}": ${shown},\n`
  })
  return `// The settings of beckon-relay. To change one, remove the // before it, and restart the relay.
// A flag or a BECKON_* variable beats this file. \`beckon-relay config\` shows what is in effect.
{
  "$schema": "./${schemaName}",

${entries.join('\n')}}
`
}

function writeSchemaBeside(path: string): void {
  writeFileSync(join(dirname(path), schemaName), `${JSON.stringify(configJsonSchema(), null, 2)}\n`)
}

/** Writes the starter file and its schema. It never replaces a file of settings. */
export function writeStarterFile(path: string): void {
  makePrivateDirectory(dirname(path))
  writeSchemaBeside(path)
  writeFileSync(path, starterText(), { flag: 'wx', mode: 0o600 })
}

/** Sets these keys in the file, and keeps its comments. */
export function editConfigFile(file: LoadedConfig['file'], values: Record<string, unknown>): void {
  const changes = Object.entries(values).filter(([, value]) => value !== undefined)
  if (changes.length === 0) return
  const { path, exists } = file
  // Replacing a file takes only a writable folder, but whoever made it read-only wants it to stay as it is.
  if (exists && isReadOnly(path)) {
    throw new OperatorError(
      `Cannot write ${path}: it is read-only. Make it writable, or name another file with --config.`,
    )
  }
  let text = exists ? readTextFile(path) : starterText()
  for (const [key, value] of changes) {
    text = applyEdits(text, modify(text, [key], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }))
  }
  try {
    // A file that exists keeps its mode and its owner.
    if (exists) replaceFile(path, text, { fsync: true, mode: statSync(path).mode })
    else createConfigFile(path, text)
  } catch (cause) {
    const fix = 'Let this user write there, or name another file with --config.'
    throw new OperatorError(`Cannot write ${path}: ${reasonOf(cause)}. ${fix}`, { cause })
  }
}

const isReadOnly = (path: string): boolean => (statSync(path).mode & 0o200) === 0

function createConfigFile(path: string, text: string): void {
  makePrivateDirectory(dirname(path))
  writeSchemaBeside(path)
  replaceFile(path, text, { fsync: true })
  giveToOwnerOf(dirname(path), path)
}
