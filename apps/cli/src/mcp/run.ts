import { randomUUID } from 'node:crypto'
import {
  type Client,
  createMemoryStore,
  describeCause,
  isRefusal,
  linkRun,
  pause,
  RequestError,
  type RunLink,
  systemClock,
} from '@beckon/client'
import type { Question, RunReport } from '@beckon/contract'
import { callTool, failure, type Host, type Outcome, type ToolRequest } from '@beckon/tools'
import type { PendingUpdate } from '@beckon/tools/attachments'
import { type ImageReader, readImages } from '@beckon/tools/images'
import { afterExit } from '../after-exit.ts'
import { keepAwake } from '../awake/index.ts'
import { missingWithoutHooks } from '../clients/codex/trust.ts'
import {
  type Connection,
  connect,
  describeRun,
  type Environment,
  keptRelay,
  openIfUnnoticed,
  projectFolder,
  readEnvironment,
  readPositiveNumber,
} from '../connection/index.ts'
import { type Conversation, isReported } from '../conversation/index.ts'
import { saveAnswerFile } from '../files/answers.ts'
import { createImageReader } from '../files/images.ts'
import { readAnyFiles, readProjectFiles } from '../files/read.ts'
import { openVault } from '../secrets.ts'
import { followHooks, type Hooked } from './hooked.ts'
import { isDirectory, type Project } from './workspace.ts'

export type Run = {
  hooked: Hooked
  /** Relative paths are read against the project's directory. */
  call(request: ToolRequest, project: Project): Promise<Outcome>
  /** Takes 0.3 s at most, since some clients kill their servers half a second after asking them to stop. */
  end(isSignalled: boolean): Promise<void>
}

/** The run for the calls that no hook reports. It lasts as long as the shim. */
type OwnRun = { run: RunReport; link: RunLink; stop(): void; handOver(isNeeded: boolean): void }

/** What the shim keeps for one relay and token. */
type PerLogin = Connection & {
  cancelled: Host['cancelled']
  icon(): Promise<string | undefined>
  own?: OwnRun
  /** A relay that has taken a question and then refuses is restarting, and is waited for. */
  hasAsked?: boolean
}

const exitMs = 300
/** Retries are at most 5 s apart, so a first question to a relay that is not there fails within 15 s. */
const refusedMs = 7_000
/** A relay that is being started gets longer. */
const wakingMs = 30_000

export function startRun(loginFile: string | undefined): Run {
  const environment = readEnvironment()
  const waitSeconds = readPositiveNumber(environment, 'BECKON_WAIT_SECONDS')
  const lifeSeconds = readPositiveNumber(environment, 'INTERACTIVE_FEEDBACK_TIMEOUT_SEC')
  const vault = openVault(environment)
  const logins = new Map<string, PerLogin>()
  let icon: string | undefined
  const hooked = followHooks(environment, loginFile, () => icon)
  const readers = new Map<string, ImageReader>()

  function readerIn(directory: string): ImageReader {
    const reader = readers.get(directory) ?? createImageReader({ ...environment, directory })
    readers.set(directory, reader)
    return reader
  }

  /** The login is read for each call, so that `beckon login` takes effect without restarting the client. */
  async function currentLogin(): Promise<PerLogin> {
    const connection = await connect(environment, loginFile)
    const key = `${connection.url} ${connection.token}`
    const login = logins.get(key) ?? {
      ...connection,
      cancelled: new Set(),
      icon: iconUploader(connection.client, environment),
    }
    logins.set(key, login)
    return login
  }

  /** Gives the shim's own run, described by its latest call. */
  function runWithoutHooks(login: PerLogin, context: RunReport): OwnRun {
    if (login.own) return Object.assign(login.own, { run: { ...context, id: login.own.run.id } })
    const describe = async (): Promise<RunReport> => login.own?.run ?? context
    const link = linkRun({ client: login.client, runId: context.id, store: createMemoryStore(), describe })
    login.own = { run: context, link, stop: link.start(), handOver: afterExit({ runId: context.id, loginFile }) }
    // With no hooks, an agent that has asked is taken to be at work or waiting for as long as its shim lives.
    const awake = { environment, clock: login.client.clock, store: link.store }
    void keepAwake({ ...awake, activityOf: (_, hasAsked) => hasAsked }, new AbortController().signal)
    return login.own
  }

  return {
    hooked,
    async call(request, project) {
      let login: PerLogin
      try {
        login = await currentLogin()
      } catch (error) {
        return failure(describeCause(error))
      }
      const { client, cancelled } = login
      icon = await login.icon()
      const reported = hooked.find(login, request)
      const { claim } = project
      const directory = (claim ? undefined : directoryOfCall(reported, request)) ?? project.directory
      const folder = await projectFolder(project.directory, directory)
      const context = { ...(await describeRun({ id: randomUUID(), client: request.client, directory: folder })), icon }
      // The watch starts before the first question, so that there is no moment at which a kill would go unseen.
      reported?.introduce()
      const { run, link } = reported
        ? {
            run: { ...(await reported.describe()), ...(directory !== project.directory && { branch: context.branch }) },
            link: reported.link,
          }
        : runWithoutHooks(login, { ...context, missing: missingWithoutHooks(environment, request.client) })
      const host = {
        client,
        run,
        link,
        cancelled,
        isSubagent: reported?.store.read().subagentTools.includes(String(request.meta['claudecode/toolUseId'])),
        isReported: () => reported !== undefined && isReported(reported.store.read()),
        vault: reported ? vault.until(() => endOf(reported)) : vault,
        readImage: readerIn(directory),
        readFiles: readProjectFiles(
          { ...environment, directory },
          { claim, folder, beganAt: hooked.beganAt(reported) },
        ),
        postAfterExit: (update: PendingUpdate) => afterExit({ update, loginFile }),
        waitSeconds,
        lifeSeconds,
        onOutage(error: RequestError, ms: number) {
          if (login.hasAsked || !isRefusal(error)) return
          if (ms > (keptRelay(environment, client.url) ? wakingMs : refusedMs)) throw error
        },
        onAsked({ id }: Question) {
          login.hasAsked = true
          void openIfUnnoticed(environment, client, id)
        },
        tokenHint: 'BECKON_TOKEN, if it is set, overrides a stored login.',
        saveFile: (name: string, content: Uint8Array | string) => saveAnswerFile(environment, name, content),
      }
      const { result, settle } = await callTool(host, request)
      return {
        result,
        settle(written) {
          settle(written)
          // A conversation that has ended during the call has no keeper left to send its outbox.
          void reported?.settle()
        },
      }
    },
    async end(isSignalled) {
      vault.close()
      const endings = [...logins.values()].map(async ({ own }) => {
        own?.stop()
        await own?.link.flush({})
        await own?.link.end()
        own?.handOver(own.link.store.read().outageSince !== null)
      })
      await Promise.race([Promise.allSettled([...endings, hooked.end(isSignalled)]), pause(systemClock, exitMs)])
    },
  }
}

/** Where hooks say that the caller works now. A subagent may have a worktree of its own. */
function directoryOfCall(conversation: Conversation | undefined, { meta }: ToolRequest): string | undefined {
  const { present, ofTools } = conversation?.store.read().directories ?? {}
  return [ofTools?.find(({ id }) => id === meta['claudecode/toolUseId'])?.directory, present].find(isDirectory)
}

/** The shim's exit ends the wait. */
const endOf = ({ store }: Conversation): Promise<unknown> =>
  store.until(({ phase }) => phase === 'ended', new AbortController().signal)

/** The icon is read before the budget starts, so it gets little time. */
const iconSeconds = 2

/** Gives the attachment id of `INTERACTIVE_FEEDBACK_ICON`, uploaded once. A run does without an icon that fails. */
function iconUploader(client: Client, environment: Environment): () => Promise<string | undefined> {
  const source = environment.variables.INTERACTIVE_FEEDBACK_ICON
  let uploaded: Promise<string | undefined> | undefined

  async function upload(from: string): Promise<string | undefined> {
    const signal = AbortSignal.timeout(iconSeconds * 1000)
    const { images, warnings } = await readImages([from], createImageReader(environment), signal)
    const read = await readAnyFiles(environment)({ images }, signal)
    const [icon] = read.uploads
    if (!icon) throw new Error(warnings[0] ?? read.warnings[0])
    if (icon.ownerOnly) throw new Error(`Teammates and push services would get it, and ${icon.ownerOnly}.`)
    return (await client.upload(icon.bytes, { timeoutSeconds: iconSeconds })).id
  }

  return async () => {
    if (!source) return undefined
    uploaded ??= upload(source).catch((error: Error) => {
      console.error(`beckon: ignoring INTERACTIVE_FEEDBACK_ICON. ${error.message}`)
      if (error instanceof RequestError && error.transient) uploaded = undefined
      return undefined
    })
    return uploaded
  }
}
