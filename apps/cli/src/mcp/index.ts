import { fileArguments } from '@beckon/tools/definitions'
import { createToolServer } from '@beckon/tools/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import type { Run } from './run.ts'
import { ShimTransport } from './shim-transport.ts'
import { directoryArgument, type FindProject, projectFinder, startedOutsideProject } from './workspace.ts'

const images = 'paths, or file:, http(s): or data: URLs'

/** `beckon mcp [--login FILE]`. Clients start it at every launch, so all that only a call needs is loaded by the first. */
export async function serveShim(args: string[]): Promise<void> {
  const loginFile = readLoginArgument(args)
  let run: Promise<Run> | undefined

  async function exit(): Promise<void> {
    await (await run)?.end()
    // A request or a read that is still under way must not leave an orphan behind.
    process.exit(0)
  }
  const transport = new ShimTransport(exit)
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => transport.close())
  // A client that has gone takes stderr with it, and the error would end the process before its farewell.
  process.stderr.on('error', () => {})

  const createServer = () => {
    const outside = startedOutsideProject()
    const claimed = new Set<unknown>()
    const server = createToolServer({
      images,
      moreArguments: { ...fileArguments, ...(outside && directoryArgument) },
      async call(request, context) {
        const directory = outside ? await findProject(request.arguments.project_directory, context) : process.cwd()
        if (typeof directory !== 'string') return directory
        if (outside) claimed.add(request.arguments.project_directory)
        run ??= import('./run.ts').then(({ startRun }) => startRun(loginFile))
        const { result, settle } = await (await run).call(request, directory, claimed.has(directory))
        transport.whenAnswered(request, settle)
        return result
      },
    })
    const findProject: FindProject = projectFinder(server)
    return server
  }
  serveStdio(createServer, { transport, onerror: (error) => console.error(`beckon: ${error.message.slice(0, 500)}`) })
}

function readLoginArgument(args: string[]): string | undefined {
  const [flag, file, ...rest] = args.flatMap((arg) => (arg.startsWith('--login=') ? ['--login', arg.slice(8)] : arg))
  if (flag === undefined || (flag === '--login' && file && rest.length === 0)) return file
  console.error(`beckon: cannot read the arguments "${args.join(' ')}". Usage: beckon mcp [--login FILE]`)
  process.exit(2)
}
