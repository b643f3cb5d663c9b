import { randomUUID } from 'node:crypto'
import { describeCause, isRefusal, pause, type RequestError, systemClock } from '@beckon/client'
import type { AgentSettings, AskedQuestion, RunReport } from '@beckon/contract'
import { callTool, createLedger, failure, type Ledger, type Outcome, type ToolRequest } from '@beckon/tools'
import type { ImageReader } from '@beckon/tools/images'
import {
  type Connection,
  connect,
  describeRun,
  keptRelay,
  openIfUnnoticed,
  readEnvironment,
  readPositiveNumber,
} from '../connection/index.ts'
import { type Conversation, isTaken, soloConversation } from '../conversation/index.ts'
import { saveAnswerFile } from '../files/answers.ts'
import { createImageReader } from '../files/images.ts'
import { readProjectFiles } from '../files/read.ts'
import { openVault } from '../secrets/index.ts'
import { followHooks, type Hooked } from './hooked.ts'
import { iconUploader } from './icon.ts'
import type { Project } from './workspace.ts'

export type Run = {
  hooked: Hooked
  /** Relative paths are read against the project's directory. */
  call(request: ToolRequest, project: Project): Promise<Outcome>
  /** Takes 0.3 s at most, since some clients kill their servers half a second after asking them to stop. */
  end(): Promise<void>
}

/** The run as one relay and token know it. */
type Registration = Connection & {
  ledger: Ledger
  icon(): Promise<string | undefined>
  /** The run for calls that no hook accounts for, as its latest call described it. */
  solo?: { run: RunReport; conversation: Conversation; end(): Promise<void> }
  /** A relay that has taken a question and then refuses is restarting, and is waited for. */
  hasAsked?: boolean
  settings?: AgentSettings
}

const farewellMs = 300
/** Retries are at most 5 s apart, so a first question to a relay that is not there fails within 15 s. */
const refusedMs = 7_000
/** A relay that is being started gets longer. */
const wakingMs = 30_000

export function startRun(loginFile: string | undefined): Run {
  const environment = readEnvironment()
  const waitSeconds = readPositiveNumber(environment, 'BECKON_WAIT_SECONDS')
  const lifeSeconds = readPositiveNumber(environment, 'INTERACTIVE_FEEDBACK_TIMEOUT_SEC')
  const vault = openVault(environment)
  const registrations = new Map<string, Registration>()
  let icon: string | undefined
  const hooked = followHooks(environment, loginFile, () => icon)
  const readers = new Map<string, ImageReader>()

  function readerIn(directory: string): ImageReader {
    const reader = readers.get(directory) ?? createImageReader({ ...environment, directory })
    readers.set(directory, reader)
    return reader
  }

  /** The login is read for each call, so that `beckon login` takes effect without restarting the client. */
  async function register(): Promise<Registration> {
    const connection = await connect(environment, loginFile)
    const key = `${connection.url} ${connection.token}`
    const registration = registrations.get(key) ?? {
      ...connection,
      ledger: createLedger(),
      icon: iconUploader(
        connection.client,
        environment.variables.INTERACTIVE_FEEDBACK_ICON,
        readerIn(environment.directory),
      ),
    }
    registrations.set(key, registration)
    return registration
  }

  function soloOf(registration: Registration, context: RunReport): Conversation {
    if (!registration.solo) {
      const conversation = soloConversation(environment, registration.client, () => registration.solo?.run ?? context)
      conversation.introduce()
      registration.solo = { run: context, conversation, end: conversation.keep({ lasting: true }) }
    }
    registration.solo.run = { ...context, id: registration.solo.run.id }
    return registration.solo.conversation
  }

  return {
    hooked,
    async call(request, { directory, claim }) {
      let registration: Registration
      try {
        registration = await register()
      } catch (error) {
        return failure(describeCause(error))
      }
      const { client, ledger } = registration
      icon = await registration.icon()
      const context = { ...(await describeRun({ id: randomUUID(), client: request.client, directory })), icon }
      const reported = hooked.find(registration, request)
      const conversation = reported ?? soloOf(registration, context)
      // Before the first question, so that there is no moment at which a kill would go unseen.
      conversation.introduce()
      const host = {
        client,
        run: await conversation.describe(),
        ledger: reported ? sharedWithHooks(ledger, reported, request) : ledger,
        wait: conversation.wait,
        vault: reported ? vault.until(() => endOf(reported)) : vault,
        readImage: readerIn(directory),
        readFiles: readProjectFiles({ ...environment, directory }, { claim, beganAt: hooked.beganAt(reported) }),
        waitSeconds,
        lifeSeconds,
        onOutage(error: RequestError, ms: number) {
          if (registration.hasAsked || !isRefusal(error)) return
          if (ms > (keptRelay(environment, client.url) ? wakingMs : refusedMs)) throw error
        },
        settings: registration.settings,
        onAsked({ id, settings }: AskedQuestion) {
          Object.assign(registration, { hasAsked: true, settings })
          void openIfUnnoticed(environment, client, id)
        },
        saveFile: (name: string, content: Uint8Array | string) => saveAnswerFile(environment, name, content),
      }
      return callTool(host, request)
    },
    async end() {
      vault.close()
      const farewells = [...registrations.values()].flatMap(({ ledger, solo }) => [ledger.flush({}), solo?.end()])
      await Promise.race([Promise.allSettled([...farewells, hooked.end()]), pause(systemClock, farewellMs)])
    },
  }
}

/** The shim's exit ends the wait. */
const endOf = ({ store }: Conversation): Promise<unknown> =>
  store.until(({ phase }) => phase === 'ended', new AbortController().signal)

/** A note goes to the main agent once, whether with a result or through a hook. */
function sharedWithHooks(ledger: Ledger, { store }: Conversation, { meta }: ToolRequest): Ledger {
  const { pid } = process
  const isSubagent = store.read().subagentTools.includes(String(meta['claudecode/toolUseId']))
  return {
    ...ledger,
    isHeld(id) {
      const state = store.read()
      return ledger.isHeld(id) || isTaken(state, id) || (isSubagent && state.notes.some((note) => note.id === id))
    },
    hold(id) {
      ledger.hold(id)
      store.apply({ type: 'held', ids: [id], pid })
    },
    release(id) {
      ledger.release(id)
      if (!ledger.isHeld(id)) store.apply({ type: 'released', ids: [id], pid })
    },
  }
}
