// Our hooks in a client's settings. Claude Code, Codex and Gemini CLI put them in groups, and the others in plain lists.
import {
  type ConfigDocument,
  isSameValue,
  type Path,
  peekDocument,
  readDocument,
  type Table,
  valueAt,
} from '../config-files/index.ts'
import type { Environment } from '../connection/index.ts'
import { projectFlag } from '../hook/scopes.ts'
import { shortPath } from '../terminal.ts'
import { entryName, type Finding, type Hooks, type Scope } from './client.ts'
import { type Program, shellCommand } from './program.ts'

export type HookEntry = {
  /** The client's name for the event. */
  name: string
  timeout: number
  matcher?: string
  /** Sends these fields of the event to the running shim, which costs a tenth of starting a process. */
  shim?: string[]
  /** Runs in the background, to start an idle agent's next turn. */
  wake?: true
  /** Further keys for the client. */
  more?: Table
}

export const whilePaused = { statusMessage: 'Beckon: if paused, resume in the app or run `beckon resume`' }

const ourCommand = /\bbeckon(\.js)?["']? hook [\w-]+( --wake)?$/

/** The shim serves this tool, but does not list it. */
const shimHook = { type: 'mcp_tool', server: entryName, tool: 'hook' }

type Route = 'command' | 'wake' | 'shim'

const routeOf = ({ shim, wake }: HookEntry): Route => (shim ? 'shim' : wake ? 'wake' : 'command')

export function hooksInConfig(
  environment: Environment,
  clientName: string,
  files: Record<Scope, string>,
  given: HookEntry[] | Record<Scope, HookEntry[]>,
): Hooks {
  const entriesOf = (scope: Scope): HookEntry[] => (Array.isArray(given) ? given : given[scope])
  // One line and no `args`, since the editors that run Claude Code's hooks drop those.
  const commandOf = (program: Program): string => `${shellCommand(environment, program)} hook ${clientName}`

  return {
    isInstalled: (scope) => peekDocument(files[scope], (document) => findAll(document).length > 0),

    install({ editor, scope, program }) {
      editor.editConfig(files[scope], (document) => {
        const entries = entriesOf(scope)
        const usesShim = findAll(document).some((path) => ourRoute(document.get(path)) === 'shim')
        if (usesShim && !entries.some(({ shim }) => shim)) removeHooks(document)
        for (const entry of entries) addHook(document, entry, clientName, commandOf(program))
      })
    },

    remove: ({ editor, scope }) => void editor.editConfig(files[scope], removeHooks),

    check(scope, program, fix) {
      const document = readDocument(files[scope])
      const found = findAll(document)
      const commands = found.flatMap((path) => document.get([...path, 'command']) ?? [])
      return findingOf(shortPath(environment, files[scope]), fix, {
        isInstalled: found.length > 0,
        isSame: commands.every((command) => String(command).replace(/ --wake$/, '') === commandOf(program)),
        isComplete: entriesOf(scope).every((entry) => findOurs(document, entry.name, routeOf(entry)).length > 0),
      })
    },
  }
}

/**
 * `{version: 1, hooks: {EVENT: [HOOK]}}`, as Copilot CLI and Cursor have it. `hooksOf` gives our hook for each event, with
 * `ending` after its command.
 */
export function listedHooks(
  environment: Environment,
  clientName: string,
  files: Record<Scope, string>,
  hooksOf: (program: Program, ending: string) => [string, Table][],
): Hooks {
  const endings = { user: '', project: ` ${projectFlag}` }
  const commandOf = (hook: unknown): unknown => valueAt(hook, ['powershell']) ?? valueAt(hook, ['command'])
  const ourHook = new RegExp(String.raw`\bbeckon(\.js)?["']? hook ${clientName}\b`)
  const isOurs = (hook: unknown): boolean => ourHook.test(String(commandOf(hook)))
  const find = (document: ConfigDocument, event: string): Path[] =>
    document.list(['hooks', event]).flatMap((hook, index) => (isOurs(hook) ? [['hooks', event, index]] : []))
  const findListed = (document: ConfigDocument): Path[] =>
    Object.entries(Object(document.get(['hooks']))).flatMap(([event, hooks]) =>
      Array.isArray(hooks) ? find(document, event) : [],
    )

  return {
    isInstalled: (scope) => peekDocument(files[scope], (document) => findListed(document).length > 0),

    install({ editor, scope, program }) {
      editor.editConfig(files[scope], (document) => {
        if (document.get(['version']) === undefined) document.set(['version'], 1)
        for (const [event, hook] of hooksOf(program, endings[scope])) {
          const [present] = find(document, event)
          if (present) document.merge(present, hook)
          else document.append(['hooks', event], hook)
        }
      })
    },

    remove({ editor, scope }) {
      editor.editConfig(files[scope], (document) => {
        for (const path of findListed(document).reverse()) document.remove(path)
        // Hooks that the user has added since need the version too.
        const isEmpty = Object.values(Object(document.get(['hooks']))).every((hooks) => isSameValue(hooks, []))
        if (isEmpty && editor.created.has(files[scope], ['version'])) document.remove(['version'])
      })
    },

    check(scope, program, fix) {
      const document = readDocument(files[scope])
      const wanted = hooksOf(program, endings[scope]).map(([event, hook]) => ({ hook, found: find(document, event) }))
      return findingOf(shortPath(environment, files[scope]), fix, {
        isInstalled: findListed(document).length > 0,
        isSame: wanted.every(({ hook, found }) => found.every((at) => commandOf(document.get(at)) === commandOf(hook))),
        isComplete: wanted.every(({ found }) => found.length > 0),
      })
    },
  }
}

function findingOf(
  file: string,
  fix: string,
  found: Record<'isInstalled' | 'isSame' | 'isComplete', boolean>,
): Finding {
  const where = `the hooks in ${file}`
  if (!found.isInstalled)
    return { level: 'ok', text: 'it has no hooks; `beckon setup --hooks` adds them, for remote mode' }
  if (!found.isSame) return { level: 'warn', text: `${where} do not run the entry's program as setup writes it.`, fix }
  if (found.isComplete) return { level: 'ok', text: `${where} run the same program` }
  return { level: 'warn', text: `${where} are incomplete, so the app may not follow, pause or stop a run.`, fix }
}

function addHook(document: ConfigDocument, entry: HookEntry, clientName: string, command: string): void {
  const { name, timeout, matcher, shim, wake, more } = entry
  const input = { client: clientName, ...Object.fromEntries((shim ?? []).map((field) => [field, `\${${field}}`])) }
  const start: Table = wake
    ? // `async` keeps a client that does not know `asyncRewake` from waiting for it.
      { type: 'command', command: `${command} --wake`, async: true, asyncRewake: true }
    : { type: 'command', command }
  const hook = { ...(shim ? { ...shimHook, input } : start), timeout, ...more }
  const [present] = findOurs(document, name, routeOf(entry))
  if (present) document.merge(present, hook)
  else document.append(['hooks', name], { ...(matcher && { matcher }), hooks: [hook] })
}

function removeHooks(document: ConfigDocument): void {
  for (const path of findAll(document).reverse()) {
    const sharesGroup = document.list(path.slice(0, -1)).length > 1
    document.remove(sharesGroup ? path : path.slice(0, -2))
  }
}

function findAll(document: ConfigDocument): Path[] {
  const events = Object.entries(Object(document.get(['hooks'])))
  return events.flatMap(([event, groups]) => (Array.isArray(groups) ? findOurs(document, event) : []))
}

function findOurs(document: ConfigDocument, event: string, wanted?: Route): Path[] {
  return document.list(['hooks', event]).flatMap((group, groupIndex) => {
    const hooks = valueAt(group, ['hooks'])
    return (Array.isArray(hooks) ? hooks : []).flatMap((hook, index) => {
      const route = ourRoute(hook)
      return route && route === (wanted ?? route) ? [['hooks', event, groupIndex, 'hooks', index]] : []
    })
  })
}

function ourRoute(hook: unknown): Route | undefined {
  if (Object.entries(shimHook).every(([key, value]) => valueAt(hook, [key]) === value)) return 'shim'
  const found = ourCommand.exec(String(valueAt(hook, ['command'])))
  return found ? (found[2] ? 'wake' : 'command') : undefined
}
