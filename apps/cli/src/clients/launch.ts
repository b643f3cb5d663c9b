// What the launcher needs from a client. Each client that it can start has a `launch.ts` in its folder.
import type { LaunchCause } from '@beckon/contract'
import type { Environment } from '../connection/index.ts'
import type { Command } from './program.ts'

/** A failure whose message tells the person what to do. Any other error is shown as `client_failed`. */
export class LaunchError extends Error {
  readonly code: LaunchCause

  constructor(code: LaunchCause, message: string) {
    super(message)
    this.code = code
  }
}

/** The person's own program. `environment` has the variables of their desk, and the agent's folder as its directory. */
export type Installed = { command: Command; environment: Environment }

export type Task = Installed & {
  /** It never begins as a command or a flag does. Still, give it to the client as data, and never through a shell. */
  prompt: string
  /**
   * Await it once, just before the client is given the prompt, and with the session if that is known. It throws if the
   * launch must no longer start. It gives an empty file that outlasts this process, for the client's output.
   */
  begin(session?: string): Promise<string>
}

/** A session is the client's own id for a conversation, as its hooks give it. */
export type ClientLauncher = {
  /** Gives the session, once the client has the prompt. `worktree` names a new one to work in. */
  start(task: Task & { worktree?: string }): Promise<string>
  /** Goes on with that very session. It throws `still_open` rather than make a copy. */
  resume(task: Task, session: string): Promise<void>
  /** Resolves once the agent has stopped, and at once if it had. A session that a terminal runs is `still_open`. */
  end(client: Installed, session: string): Promise<void>
  /** One line that opens the session in a terminal, from any folder. It is sent to the relay, so it holds no secret. */
  terminalCommand(client: Installed, session: string): string
  /** For a client whose session was not known at `begin`. Finds it from that file, after the launch was killed. */
  findSession?(client: Installed, outputFile: string): Promise<string | undefined>
}
