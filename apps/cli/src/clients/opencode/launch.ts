import { connectFor, openConversation } from '../../conversation/index.ts'
import { listOf } from '../../hook/event.ts'
import { entryName } from '../client.ts'
import { type ClientLauncher, type Installed, LaunchError, type Task } from '../launch.ts'
import { findOnPath, shellCommand } from '../program.ts'
import { inWorktree } from '../worktree.ts'
import { isOurPlugin } from './config.ts'
import { findServer, request, type Server, startServer, stopServer } from './server.ts'

export const opencodeLauncher: ClientLauncher = {
  start: (given) =>
    inWorktree(given, async (task) => {
      let session = ''
      await startServer(task, async (server, keepFor) => {
        await requirePlugin(server)
        session = String(Object(await request(server, 'POST /session', {})).id)
        keepFor(session)
        await sendPrompt(server, task, session)
      })
      return session
    }),

  async resume(task, session) {
    const running = await findServer(task.environment, session)
    if (running) return sendPrompt(running, task, session)
    await requireClosed(task, session)
    await startServer(task, async (server, keepFor) => {
      await requirePlugin(server)
      keepFor(session)
      await sendPrompt(server, task, session)
    })
  },

  async end(client, session) {
    if (!(await findServer(client.environment, session))) await requireClosed(client, session)
    await stopServer(client.environment, session)
  },

  terminalCommand({ environment }, session) {
    const own = { node: process.execPath, script: process.argv[1] ?? '' }
    const beckon = findOnPath(environment, 'beckon').length > 0 ? 'beckon' : shellCommand(environment, own)
    return `${beckon} launcher open ${session}`
  },
}

async function requirePlugin(server: Server): Promise<void> {
  const { plugin, mcp } = Object(await request(server, 'GET /config'))
  if (listOf(plugin).some(isOurPlugin) && mcp?.[entryName] && mcp[entryName].enabled !== false) return
  throw new LaunchError(
    'no_hooks',
    `opencode would not load Beckon's plugin in ${server.directory}, so you could not see it. Run \`beckon setup opencode --hooks\`.`,
  )
}

/** opencode would let two processes write to one session. */
async function requireClosed({ environment }: Installed, session: string): Promise<void> {
  const identity = { clientName: 'opencode', session, directory: environment.directory }
  const { keeper, phase } = openConversation(
    environment,
    await connectFor(environment, identity),
    identity,
  ).store.read()
  if (!keeper || phase === 'ended') return
  throw new LaunchError(
    'still_open',
    'This session is still open in another opencode. Go on there, or close that first.',
  )
}

/** It goes to the same agent and model as the last one, or it would take a session out of its plan mode. */
async function sendPrompt(server: Server, { begin, prompt }: Task, session: string): Promise<void> {
  const messages = await request(server, `GET /session/${session}/message?limit=1`).catch((error) => {
    if (error.status !== 404) throw error
    throw new LaunchError('unknown_conversation', 'opencode no longer has this session. Start a new task.')
  })
  const { agent, model, providerID, modelID, variant } = Object(Object(listOf(messages).at(-1)).info)
  const settings = { agent, model: model ?? (modelID && { providerID, modelID }), variant: variant ?? model?.variant }
  await begin(session)
  await request(server, `POST /session/${session}/prompt_async`, {
    ...settings,
    parts: [{ type: 'text', text: prompt }],
  })
}
