// The names under which a hook may have filed a shim's conversation. See conversation/links.ts.
import { existsSync, watchFile } from 'node:fs'
import { linkFile, processLink } from '../conversation/links.ts'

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

type Call = { meta: Record<string, unknown>; client: string | undefined; arguments: Record<string, unknown> }

/** The surest comes first. */
export function linksOfCall({ meta, client = '', arguments: given }: Call): string[] {
  const links = [`call ${meta['claudecode/toolUseId']}`, `session ${meta.sessionId}`]
  return /^cursor/i.test(client) ? [...links, argumentsLink(given)] : links
}
