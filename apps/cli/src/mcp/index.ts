import { fileArguments } from '@beckon/tools/definitions'
import { createToolServer, type ToolRequest } from '@beckon/tools/server'
import type { CallToolResult } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { readEnvironment } from '../connection/environment.ts'
import type { Run } from './run.ts'
import { ShimTransport } from './shim-transport.ts'
import { directoryArgument, type FindProject, projectFinder, startedOutsideProject } from './workspace.ts'

const images = 'paths, or file:, http(s): or data: URLs'

/** `beckon mcp [--login FILE]`. Clients start it at every launch, so all that only a call needs is loaded by the first. */
export async function serveShim(args: string[]): Promise<void> {
  const loginFile = readLoginArgument(args)
  let run: Promise<Run> | undefined

  function loadRun(): Promise<Run> {
    run ??= import('./run.ts').then(({ startRun }) => startRun(loginFile))
    return run
  }

  /** The result is the hook's output. Like a hook, it meets every failure with silence. */
  function serveHookCall(request: ToolRequest): Promise<CallToolResult> {
    return new Promise((resolve) => {
      const answer = (text: string): void => resolve({ content: [{ type: 'text', text }] })
      const output = (decision: object): Promise<void> =>
        new Promise((written, lost) => {
          transport.whenAnswered(request, (done) => (done ? written() : lost(new Error('The client has gone.'))))
          answer(JSON.stringify(decision))
        })
      const silence = (): void => answer('')
      loadRun()
        .then(({ hooked }) => hooked.serve(request, output))
        .then(silence, silence)
    })
  }

  let isSignalled = false
  async function exit(): Promise<void> {
    await (await run)?.end(isSignalled)
    // A request or a read that is still under way must not leave an orphan behind.
    process.exit(0)
  }
  const transport = new ShimTransport(exit)
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      isSignalled = true
      void transport.close()
    })
  }
  // A client that has gone takes stderr with it, and the error would end the process before it has told the relay.
  process.stderr.on('error', () => {})

  const createServer = () => {
    const outside = startedOutsideProject()
    const server = createToolServer({
      images,
      moreArguments: { ...fileArguments, ...(outside && directoryArgument) },
      unlisted: ['hook'],
      hasHooks: readEnvironment().variables.BECKON_HOOKS === '1',
      async call(request, context) {
        if (request.name === 'hook') return serveHookCall(request)
        const found = await findProject(request.arguments.project_directory, context)
        if ('ask' in found) return found.ask
        const { result, settle } = await (await loadRun()).call(request, found.project)
        transport.whenAnswered(request, settle)
        return result
      },
    })
    const findProject: FindProject = projectFinder(server, outside)
    return server
  }
  serveStdio(createServer, { transport, onerror: (error) => console.error(`beckon: ${error.message.slice(0, 500)}`) })

  function adopt(): void {
    // With no login there is nothing to watch, and a call will say so.
    loadRun()
      .then(({ hooked }) => hooked.adopt())
      .catch(() => {})
  }
  // A run with hooks is watched from its start, which may be long before it calls a tool.
  // Not at once, since the client is waiting for the list of tools.
  setTimeout(() => {
    import('../conversation/links.ts')
      .then(({ watchLinks }) => watchLinks(readEnvironment().variables, adopt))
      .catch(() => {})
  }, 150).unref()
}

function readLoginArgument(args: string[]): string | undefined {
  const [flag, file, ...rest] = args.flatMap((arg) => (arg.startsWith('--login=') ? ['--login', arg.slice(8)] : arg))
  if (flag === undefined || (flag === '--login' && file && rest.length === 0)) return file
  console.error(`beckon: cannot read the arguments "${args.join(' ')}". Usage: beckon mcp [--login FILE]`)
  process.exit(2)
}
