import { readFileSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { showValue } from '../apps/relay/src/commands/config.ts'
import { type NamedSetting, settingList } from '../apps/relay/src/config/index.ts'

export const pageFile = fileURLToPath(new URL('../docs/configuration.md', import.meta.url))

const marker = '<!-- The rest is written by `npm run docs:generate`, from apps/relay/src/config/settings.ts. -->'

/** The page, with all that follows its marker written afresh from the settings. */
export function withCurrentReference(page: string): string {
  const groups = [...new Set(settingList.map(({ group }) => group))]
  const sections = groups.map((group) =>
    [
      `## ${group}\n`,
      '| Key, flag and variable | Default | Meaning |',
      '|---|---|---|',
      ...settingList.filter((setting) => setting.group === group).map(row),
    ].join('\n'),
  )
  return `${[page.split(marker)[0] + marker, ...sections].join('\n\n')}\n`
}

function row({ name, key, flag, variable, about, default: value }: NamedSetting): string {
  const shown = showValue(value)
  const byDefault = name === 'dataDir' ? '[by system](#where-files-live)' : shown ? `\`${shown}\`` : 'none'
  return `| \`${key}\`<br>\`${flag}\`<br>\`${variable}\` | ${byDefault} | ${about} |`
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(pageFile, withCurrentReference(readFileSync(pageFile, 'utf8')))
}
