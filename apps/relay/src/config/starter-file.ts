import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { makePrivateDirectory } from '../platform/private-directory.ts'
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

export function writeSchemaBeside(path: string): void {
  writeFileSync(join(dirname(path), schemaName), `${JSON.stringify(configJsonSchema(), null, 2)}\n`)
}

/** Writes the starter file and its schema. It never replaces a file of settings. */
export function writeStarterFile(path: string): void {
  makePrivateDirectory(dirname(path))
  writeSchemaBeside(path)
  writeFileSync(path, starterText(), { flag: 'wx', mode: 0o600 })
}
