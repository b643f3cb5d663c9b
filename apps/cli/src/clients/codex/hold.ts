// Codex shows a dialog only once its hook has ended. So a hook asks only where the shim cannot ask beside that dialog.
import { createReadStream } from 'node:fs'
import { text } from 'node:stream/consumers'
import { hasShim } from '../../conversation/index.ts'
import type { Hook } from '../../hook/event.ts'
import * as steering from '../../hook/steering.ts'
import { whileAway } from '../../hook/while-away.ts'
import { withThread } from './daemon.ts'

/** Whether the shim hears this conversation's prompts from the daemon. See follow.ts. */
export async function isFollowed({ conversation: { store, environment }, event }: Hook): Promise<boolean> {
  return hasShim(store.read()) && withThread(environment, event.session)
}

/** Like `steering.prompted`. It asks a person at the desk only under `codex exec`, which has no dialog to delay. */
export async function holdPrompt(hook: Hook, answer: (hook: Hook) => Promise<void>, label?: string): Promise<boolean> {
  const { transcript } = hook.event
  const opening = transcript ? await text(createReadStream(transcript, { end: 8192 })).catch(() => '') : ''
  const hasDialog = !opening.includes('"originator":"codex_exec"')
  return steering.prompted(hook, hasDialog ? (held) => whileAway(held, answer) : answer, label)
}
