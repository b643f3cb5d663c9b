// Starts or continues one agent. The relay only asks: this machine decides where, and with which program.
import { isAbsolute, resolve } from 'node:path'
import { pause, RequestError } from '@beckon/client'
import type { Launch, MachineRequest, Outcome } from '@beckon/contract'
import { clientNamed } from '../clients/index.ts'
import { LaunchError, type Task } from '../clients/launch.ts'
import { findRepository } from '../connection/index.ts'
import { isOpen, runIdOf } from '../conversation/index.ts'
import { type Identity, readLink, sessionFile } from '../conversation/links.ts'
import { isWithin } from '../files/allowed.ts'
import { removeOlder } from '../private-files.ts'
import { endSession, failureOf, openClient, rememberAgent, throughOutage, type Work } from './agents.ts'
import { launcherPaths, realFolder } from './files.ts'
import { type Entry, type Journal, openJournal } from './journal.ts'

type Request = Extract<MachineRequest, { kind: 'start' | 'continue' }>

/** The relay has failed the launch, or given it to another taker, so there is nothing to report. */
class NotOurs extends Error {}

const dayMs = 24 * 3600 * 1000
/** The wait for an agent's hooks counts the relay's replies, so that neither an outage nor a sleep uses it up. */
const hooksWait = { everyMs: 100, times: 300 }

/** Without `request`, it only finishes a launch that another worker had begun. */
export async function launch(work: Work, id: string, request?: Request): Promise<void> {
  const { environment } = work
  let journal: Journal
  try {
    journal = await openJournal(environment, id)
  } catch (error) {
    // With no record, a launch could start twice.
    return void (await report(work, id, { failure: await failureOf(error) }))
  }

  const isFresh = !journal.hasBegun() && !journal.read().failure
  try {
    if (isFresh && request) await start(work, request, journal)
    else if (!journal.read().failure) await recover(work, journal)
    const identity = identityOf(journal.read())
    if (identity && !journal.read().failure) await untilSeen(work, id, identity, isFresh)
  } catch (error) {
    if (error instanceof RequestError && error.transient) throw error
    const identity = identityOf(journal.read())
    // Leave the user's conversation alone if this launch has not continued it yet.
    const isOurs = journal.hasBegun() || !journal.read().continues
    const isLeft =
      identity &&
      isOurs &&
      (await endSession(environment, identity).then(
        () => false,
        () => true,
      ))
    const failure = await failureOf(error)
    if (isLeft) failure.error += ' The agent could not be ended, and may still be running there.'
    if (!(error instanceof NotOurs)) journal.write({ failure })
  }
  const { failure } = journal.read()
  if (failure) await report(work, id, { failure })
  journal.write({ isFinished: true })
  await removeOlder(launcherPaths(environment).launches, 7 * dayMs)
  await removeOlder(launcherPaths(environment).agents, 90 * dayMs)
}

const identityOf = ({ clientName, directory, session }: Entry): Identity | undefined =>
  clientName && directory && session ? { clientName, directory, session } : undefined

/** A relay that refuses the report, as after the token is revoked, will never show the launch as started. */
async function report({ connection }: Work, id: string, body: Outcome): Promise<Launch['state']> {
  try {
    return (await connection.client.call('POST /launches/:id/outcome', { params: { id }, body }, throughOutage)).state
  } catch (error) {
    if (error instanceof RequestError && !error.transient) return 'failed'
    throw error
  }
}

async function take({ connection }: Work, id: string, taker: string): Promise<void> {
  const [wall, steady] = [Date.now(), performance.now()]
  const taking = { params: { id }, body: { taker } }
  const { seconds } = await connection.client.call('POST /launches/:id/take', taking, throughOutage)
  // The reply may have waited out a sleep, which only the wall clock counts. That clock can also be set back.
  if (Math.max(Date.now() - wall, performance.now() - steady) >= seconds * 1000) throw new NotOurs()
}

async function start(work: Work, request: Request, journal: Journal): Promise<void> {
  const { environment } = work
  await take(work, request.id, journal.read().taker)
  const earlier = request.kind === 'continue' ? conversationOf(work, request.runId) : undefined
  const wanted = request.kind === 'start' ? { clientName: request.client, directory: request.folder } : earlier
  const directory = requireAllowed(work, wanted?.directory ?? '')
  const client = clientNamed({ ...environment, directory }, wanted?.clientName ?? '')
  const clientName = client?.name ?? wanted?.clientName ?? ''
  const { launcher, installed } = await openClient(environment, { clientName, directory })
  if (!client?.hooks?.isInstalled('user') && !client?.hooks?.isInstalled('project')) {
    const fix = `Run \`beckon setup ${clientName} --hooks\` there.`
    throw new LaunchError(
      'no_hooks',
      `${client?.title} has no Beckon hooks on that machine, so you could not see it. ${fix}`,
    )
  }

  const task: Task = {
    ...installed,
    prompt: asText(request.prompt),
    async begin(session) {
      // First, so that a session which is made and then not begun is still ended.
      journal.write({ clientName, directory, session, continues: earlier?.session })
      // Again, since the client may have taken long to get ready, or the machine may have slept.
      await take(work, request.id, journal.read().taker)
      requireAllowed(work, directory)
      try {
        journal.begin()
      } catch (error) {
        throw Object(error).code === 'EEXIST' ? new NotOurs() : error
      }
      return journal.outputFile
    },
  }
  if (earlier) {
    await launcher.resume(task, earlier.session)
    return journal.write({ session: earlier.session })
  }
  const worktree =
    request.kind === 'start' && request.worktree ? await nameWorktree(work, directory, request.id) : undefined
  journal.write({ session: await launcher.start({ ...task, worktree }) })
}

/** The worker that began it was killed, or lost the relay. It is never begun again. */
async function recover({ environment }: Work, journal: Journal): Promise<void> {
  const { clientName = '', directory = '', session: known, continues } = journal.read()
  const { launcher, installed } = await openClient(environment, { clientName, directory })
  const session = known ?? (await launcher.findSession?.(installed, journal.outputFile))
  journal.write({ session })
  if (session && session === (continues ?? session)) return
  throw new LaunchError('interrupted', 'The launcher was interrupted before the agent had started. Send it again.')
}

async function untilSeen(work: Work, id: string, identity: Identity, isFresh: boolean): Promise<void> {
  const { environment, connection } = work
  const { launcher, installed } = await openClient(environment, identity)
  const runId = runIdOf(connection, identity)
  rememberAgent(environment, runId, identity)
  const outcome = { runId, terminal: launcher.terminalCommand(installed, identity.session) }
  for (let times = 0; times < hooksWait.times; times++) {
    // To continue an idle agent, its client may first be stopped, and the hooks report that too.
    const state = isFresh && !isOpen(environment, runId) ? 'requested' : await report(work, id, outcome)
    if (state === 'started') return
    if (state === 'failed') throw new NotOurs()
    await pause(connection.client.clock, hooksWait.everyMs)
  }
  throw new LaunchError('no_hooks', "The agent's hooks did not report, so it was ended. Run `beckon doctor` there.")
}

/** A run's id is a hash of its session, so a record that does not match it is not believed. */
export function findConversation({ environment, connection }: Work, runId: string): Identity | undefined {
  const identity = readLink(sessionFile(environment, runId))
  return identity && runIdOf(connection, identity) === runId ? identity : undefined
}

function conversationOf(work: Work, runId: string): Identity {
  const identity = findConversation(work, runId)
  if (identity) return identity
  const why = 'It had no hooks, ran on another machine, or is too old. Start a new task.'
  throw new LaunchError('unknown_conversation', `That machine has no record of this conversation. ${why}`)
}

/** Gives the folder with every link followed. The refusal does not tell whether a folder outside the list exists. */
function requireAllowed({ folders }: Work, path: string): string {
  const isAllowed = (one: string): boolean => isAbsolute(one) && folders().some((folder) => isWithin(folder, one))
  const real = isAbsolute(path) ? realFolder(path) : undefined
  if (real && isAllowed(real)) return real
  const isGone = !real && isAbsolute(path) && isAllowed(resolve(path))
  throw new LaunchError(
    'folder_not_allowed',
    isGone
      ? `There is no folder ${path} on that machine.`
      : `${path} is not allowed on that machine. To allow it, run \`beckon launcher allow\` in it there.`,
  )
}

/** A worktree holds the whole repository, so all of that must be allowed. */
async function nameWorktree(work: Work, directory: string, id: string): Promise<string> {
  const repository = await findRepository(directory)
  if (!repository)
    throw new LaunchError('no_repository', `${directory} is in no git repository, so it has no worktrees.`)
  requireAllowed(work, repository.root)
  return `beckon-${id.slice(-8)}`
}

/** Clients read these first characters as a command, a shell line, a memory, a remote task or a flag. */
const asText = (prompt: string): string => (/^[\s\p{C}]*[/!#&-]/u.test(prompt) ? `Task:\n${prompt}` : prompt)
