// How a shim learns its conversation: a hook files it under names that the shim can know too, such as the client's pid.
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, statSync, watchFile } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { replaceFile } from '@beckon/client/whole-file'
import type { Environment } from '../connection/index.ts'

export type Identity = { clientName: string; session: string; directory: string }

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32)
}

export const processLink = (pid: number | string): string => `process ${pid}`

/** For a client that starts a shim for each of its sessions, as Copilot CLI does. */
export const sessionLink = (pid: number, session: string): string => processLink(`${pid} session ${session}`)

/** For a client whose calls do not say where they come from, as Cursor's do not. */
export const argumentsLink = ({ message, resume }: Record<string, unknown>): string =>
  `arguments ${JSON.stringify([message, resume])}`

/** A client that Copilot CLI has started inherits its variable, so that alone does not say whose shim this is. */
export function linksOfClient(variables: Record<string, string | undefined>): string[] {
  const session = variables.COPILOT_AGENT_SESSION_ID
  return [...(session ? [sessionLink(process.ppid, session)] : []), processLink(process.ppid)]
}

type Call = { meta: Record<string, unknown>; client: string | undefined; arguments: Record<string, unknown> }

/** The surest comes first. */
export function linksOfCall({ meta, client = '', arguments: given }: Call): string[] {
  const links = [`call ${meta['claudecode/toolUseId']}`, `session ${meta.sessionId}`]
  return /^cursor/i.test(client) ? [...links, argumentsLink(given)] : links
}

export const linksFolder = (): string => join(homedir(), '.beckon', 'links')

export const linkFile = (name: string): string => join(linksFolder(), shortHash(name))

/** The conversation behind a run, in the folder where it began. The launcher continues it from this. */
export const sessionFile = ({ home }: Environment, runId: string): string => join(home, '.beckon', 'sessions', runId)

export function writeLink(file: string, identity: Identity): void {
  replaceFile(file, JSON.stringify(identity), { fsync: false })
}

/** A link from before `since` is of an earlier process with the same id. */
export function readLink(file: string, since = 0): Identity | undefined {
  try {
    return statSync(file).mtimeMs >= since ? JSON.parse(readFileSync(file, 'utf8')) : undefined
  } catch {
    return undefined
  }
}

/** Calls back if a hook has filed a conversation under this shim's client, and whenever one does again. */
export function watchLinks(variables: Record<string, string | undefined>, onLinked: () => void): void {
  const files = linksOfClient(variables).map(linkFile)
  function look(): void {
    if (files.some(existsSync)) onLinked()
  }
  for (const file of files) watchFile(file, { interval: 500, persistent: false }, look)
  // A watcher does not report a file that is there when it begins, and it begins a moment from now.
  setTimeout(look, 150).unref()
}
