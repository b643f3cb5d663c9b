import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import {
  appendBlock,
  type ConfigDocument,
  cutBlock,
  lineEnding,
  peekDocument,
  readDocument,
} from '../../config-files/index.ts'
import type { Environment } from '../../connection/index.ts'
import { type Hooks, longestTimeoutSeconds, longestWaitSeconds, type McpClient, type Scope } from '../client.ts'
import type { Program } from '../program.ts'
import { candidate, chooseRuleFile, foldersUp, isInherited, type RuleFiles, readableText } from '../rule.ts'

export function opencode({ home, directory, variables }: Environment): McpClient {
  const folder = join(variables.XDG_CONFIG_HOME ?? join(home, '.config'), 'opencode')
  const config = { user: configIn(folder), project: configIn(directory) }
  const switches = [variables.OPENCODE_DISABLE_CLAUDE_CODE, variables.OPENCODE_DISABLE_CLAUDE_CODE_PROMPT]
  const readsClaude = !switches.some((value = '') => /^(1|true)$/i.test(value))
  return {
    name: 'opencode',
    title: 'opencode',
    installedAt: [folder],
    program: 'opencode',
    config,
    serversKey: 'mcp',
    startKeys: ({ command, args, env }) => ({ command: [command, ...args], environment: env }),
    settings: { type: 'local', timeout: longestTimeoutSeconds * 1000 },
    waitSeconds: longestWaitSeconds,
    // Its default counts from the latest progress, which the shim keeps sending.
    timeout: { key: 'timeout', perSecond: 1000, defaultSeconds: Infinity },
    rules: {
      user: () => userRuleFiles(folder, readsClaude ? join(home, '.claude/CLAUDE.md') : undefined),
      project: () => projectRuleFiles(directory, readsClaude),
    },
    hooks: plugin(config, folder),
  }
}

const configIn = (folder: string): string =>
  join(folder, existsSync(join(folder, 'opencode.jsonc')) ? 'opencode.jsonc' : 'opencode.json')

function userRuleFiles(folder: string, claudeFile: string | undefined): RuleFiles {
  const own = join(folder, 'AGENTS.md')
  return chooseRuleFile([own, ...(claudeFile ? [claudeFile] : [])].map(candidate), own)
}

/** opencode takes the first name that it finds anywhere up to the repository's root. */
function projectRuleFiles(directory: string, readsClaude: boolean): RuleFiles {
  const above = foldersUp(directory)
  const folders = above.slice(0, above.findIndex((folder) => existsSync(join(folder, '.git'))) + 1 || undefined)
  const names = ['AGENTS.md', ...(readsClaude ? ['CLAUDE.md'] : []), 'CONTEXT.md']
  const candidates = names.map((name) => ({ file: join(directory, name), inUse: isInherited(folders, name) }))
  return chooseRuleFile(candidates, join(directory, 'AGENTS.md'))
}

const pluginFile = 'beckon-opencode.js'

/** opencode has no hooks. Its config names a plugin that comes with this program, and so is updated with it. */
function plugin(config: Record<Scope, string>, folder: string): Hooks {
  const npmrc = join(folder, '.npmrc')
  const slowStart = 'Until it has once started online, it waits a minute for npm before it loads a plugin.'
  const placeholder = join(folder, 'node_modules/.beckon')
  const retries = (): boolean => !/^\s*fetch-(retries|timeout)\b/m.test(readableText(npmrc) ?? '')
  const waitsForNpm = (): boolean =>
    !existsSync(join(folder, 'node_modules/@opencode-ai/plugin')) && (retries() || npmFolder(folder) !== folder)

  return {
    isInstalled: (scope) => peekDocument(config[scope], (document) => findPlugin(document) !== undefined),

    install({ editor, terminal, program, scope }) {
      const written = editor.editConfig(config[scope], (document) => addPlugin(document, program))
      if (!written || !waitsForNpm()) return
      if (scope !== 'user') return terminal.print(`  ${slowStart} Setup without --project prevents that.`, 'yellow')
      if (retries()) editor.editText(npmrc, npmSettings.join('\n'), (text) => appendBlock(text, npmSettings))
      if (npmFolder(folder) !== folder) editor.editText(placeholder, placeholderText, () => placeholderText)
    },

    remove({ editor, scope }) {
      editor.editConfig(config[scope], removePlugin)
      if (scope !== 'user') return
      editor.editText(placeholder, placeholderText, () => '')
      editor.editText(npmrc, "Beckon's settings for npm", withoutNpmSettings)
    },

    check(scope, program, fix) {
      const found = findPlugin(readDocument(config[scope]))
      if (!found) return { level: 'ok', text: 'it has no plugin; `beckon setup --hooks` adds it, for remote mode' }
      if (found !== pluginUrl(program)) {
        return { level: 'warn', text: 'its plugin is from another copy of Beckon than the entry.', fix }
      }
      if (!waitsForNpm()) return { level: 'ok', text: 'its plugin is from the same program' }
      return { level: 'warn', text: `it may start slowly. ${slowStart}`, fix: 'Run `beckon setup opencode --hooks`.' }
    },
  }
}

const pluginUrl = ({ script }: Program): string => pathToFileURL(join(dirname(script), pluginFile)).href

export const isOurPlugin = (item: unknown): item is string =>
  typeof item === 'string' && item.endsWith(`/${pluginFile}`)

const findPlugin = (document: ConfigDocument): string | undefined => document.list(['plugin']).find(isOurPlugin)

function addPlugin(document: ConfigDocument, program: Program): void {
  if (findPlugin(document) === pluginUrl(program)) return
  removePlugin(document)
  document.append(['plugin'], pluginUrl(program))
}

function removePlugin(document: ConfigDocument): void {
  for (const [index, item] of [...document.list(['plugin']).entries()].reverse()) {
    if (isOurPlugin(item)) document.remove(['plugin', index])
  }
}

/**
 * Before it loads any plugin, opencode fetches a package of its own, which ours does not need. Offline, npm's retries
 * make that take 70 s at every start. With these lines it fails at once.
 */
const npmSettings = [
  '# Beckon: offline, opencode would wait for retries before it loads any plugin',
  'fetch-retries=0',
  'fetch-timeout=5000',
]

const placeholderText = 'With this folder, npm reads the .npmrc beside it and not one further up.'

/** npm reads the `.npmrc` of the nearest folder that looks like a package, which is often the home folder. */
function npmFolder(folder: string): string {
  const isPackage = (above: string): boolean =>
    ['node_modules', 'package.json'].some((name) => existsSync(join(above, name)))
  return foldersUp(folder).find(isPackage) ?? folder
}

function withoutNpmSettings(text: string): string {
  const block = npmSettings.join(lineEnding(text))
  const start = text.indexOf(block)
  return start < 0 ? text : cutBlock(text, start, start + block.length)
}
