// opencode has no hooks. Its config names a plugin that comes with this program, and so is updated with it.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { appendBlock, type ConfigDocument, cutBlock, lineEnding, readTextFile } from '../../config-files/index.ts'

const pluginFile = 'beckon-opencode.js'

export const pluginUrl = (script: string): string => pathToFileURL(join(dirname(script), pluginFile)).href

const isOurs = (item: unknown): item is string => typeof item === 'string' && item.endsWith(`/${pluginFile}`)

export const findPlugin = (document: ConfigDocument): string | undefined => document.list(['plugin']).find(isOurs)

export function addPlugin(document: ConfigDocument, script: string): void {
  if (findPlugin(document) === pluginUrl(script)) return
  removePlugin(document)
  document.append(['plugin'], pluginUrl(script))
}

export function removePlugin(document: ConfigDocument): void {
  for (const [index, item] of [...document.list(['plugin']).entries()].reverse()) {
    if (isOurs(item)) document.remove(['plugin', index])
  }
}

/**
 * Until opencode has fetched a package of its own into its folder, it tries at every start, and with any plugin it waits
 * for that. Offline, npm's retries make that 70 s. Ours needs no package, so these lines let the attempt fail at once.
 */
export const impatience = [
  '# Beckon: offline, opencode would wait for retries before it loads any plugin',
  'fetch-retries=0',
  'fetch-timeout=5000',
]

export const withImpatience = (text: string): string => appendBlock(text, impatience)

export function withoutImpatience(text: string): string {
  const block = impatience.join(lineEnding(text))
  const start = text.indexOf(block)
  return start < 0 ? text : cutBlock(text, start, start + block.length)
}

export const npmSettingsIn = (folder: string): string => join(folder, '.npmrc')

export function waitsForNpm(folder: string): boolean {
  if (existsSync(join(folder, 'node_modules/@opencode-ai/plugin'))) return false
  try {
    return !/^\s*fetch-(retries|timeout)\b/m.test(readTextFile(npmSettingsIn(folder)).text)
  } catch {
    return true
  }
}

export const slowStart = 'Until it has once started online, it waits a minute for npm before it loads a plugin.'
