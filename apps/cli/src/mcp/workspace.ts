import { realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute, join, relative } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import {
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server'
import type { Claim } from '../files/allowed.ts'

export type Project = { directory: string; claim?: Claim }

/** The project, or the result that asks the client for its roots and to call again. */
export type FindProject = (
  given: unknown,
  context: ServerContext,
) => Promise<{ project: Project } | { ask: InputRequiredResult }>

/** For a client with neither roots nor a variable, such as Cline, only the model knows the project. */
export const directoryArgument = {
  project_directory: { type: 'string', description: 'The absolute path of the project that you work in.' },
}

const patienceMs = 2000

/** Editors start their servers in the home folder or in `/`. Any other directory was chosen, by the client or the user. */
export function startedOutsideProject(): boolean {
  const directory = process.cwd()
  return (
    directory === dirname(directory) || (isDirectory(homedir()) && relative(realpathSync(homedir()), directory) === '')
  )
}

/**
 * Outside a project, roots are asked for at the first call, and once, so a client that never answers delays only that
 * call. In a repository with worktrees they are asked for at each: Claude Code's follow its agent, and it does not say so.
 */
export function projectFinder(server: Server, isOutside: boolean): FindProject {
  let named: string | undefined
  let folders: string[] = []
  let asked: Promise<void> | undefined
  let answered = (): void => {}

  function startAsking(): void {
    const answer = new Promise<void>((resolve) => {
      answered = resolve
    })
    asked = Promise.race([answer, sleep(patienceMs, undefined, { ref: false })])
  }
  function take({ roots }: { roots: { uri: string }[] }): void {
    folders = roots.map(pathOf).filter(isDirectory)
    answered()
  }
  server.setNotificationHandler('notifications/roots/list_changed', () => {
    asked = undefined
    named = undefined
  })

  return async (given, { mcpReq }) => {
    const { findRepository, readEnvironment } = await import('../connection/index.ts')
    const { variables, directory } = readEnvironment()
    const own = isOutside ? undefined : await findRepository(directory)
    if (!isOutside && !(own && isDirectory(join(own.sharedDirectory, 'worktrees')))) return { project: { directory } }
    if (own && !mcpReq.requestState()) asked = undefined

    // A call that resumes a question does not repeat the directory.
    if (isDirectory(given)) named = given
    const claimed = named

    const response = inputResponse(mcpReq.inputResponses, 'roots')
    if (response.kind === 'roots') take(response)
    if (!asked && Object(mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY]?.roots) {
      // In the current revision a server sends no requests.
      startAsking()
      return { ask: inputRequired({ inputRequests: { roots: inputRequired.listRoots() }, requestState: 'roots' }) }
    }
    if (!asked && server.getClientCapabilities()?.roots) {
      startAsking()
      server.listRoots().then(take, answered)
    }
    await asked
    if (own) {
      const checkouts = await Promise.all(folders.map(findRepository))
      const roots = checkouts.flatMap((one) => (one?.sharedDirectory === own.sharedDirectory ? one.root : []))
      return { project: { directory: roots.includes(own.root) ? directory : (roots[0] ?? directory) } }
    }
    // Cursor sets this variable to its window's folders.
    const open = [...folders, ...(variables.WORKSPACE_FOLDER_PATHS?.split(',').filter(isDirectory) ?? [])]
    return { project: claimed ? { directory: claimed, claim: { open } } : { directory: open[0] ?? directory } }
  }
}

function pathOf(root: { uri: string }): string | undefined {
  try {
    return fileURLToPath(root.uri)
  } catch {
    // A folder on another machine.
    return undefined
  }
}

export function isDirectory(path: unknown): path is string {
  try {
    return typeof path === 'string' && isAbsolute(path) && statSync(path).isDirectory()
  } catch {
    return false
  }
}
