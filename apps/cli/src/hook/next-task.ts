// For a client in which nothing can start a turn once the hook at a turn's end has returned.

import { isRunning } from '@beckon/client/processes'
import { longestWaitSeconds } from '../clients/client.ts'
import type { State } from '../conversation/index.ts'
import type { Hook } from './event.ts'
import * as steering from './steering.ts'
import { whileAway } from './while-away.ts'

type Waiting = {
  clientPid: number
  /** Keeps the turn going with the note. */
  goOn(note: string): Promise<void>
  /** Whether the client has left this hook running, with nobody to read its output. */
  isAbandoned?(state: State): boolean
  /** Tells the person why the client looks busy. */
  announce?(): Promise<void>
}

/** Holds the end of a turn for a note, but only while the person is away. */
export function waitForNextTask(hook: Hook, { clientPid, goOn, isAbandoned, announce }: Waiting): Promise<void> {
  const { conversation } = hook
  const deadline = Date.now() + longestWaitSeconds * 1000
  const isOver = (state: State): boolean =>
    !state.remoteMode ||
    state.phase === 'working' ||
    steering.mustLetGo(state, deadline) ||
    !isRunning(clientPid) ||
    Boolean(isAbandoned?.(state))

  setWakeable(hook, false)
  return whileAway(hook, async (held) => {
    let isWoken = false
    setWakeable(hook, true)
    await announce?.()
    const stepDown = conversation.keep({ lasting: false })
    try {
      if (await steering.untilWanted(held, isOver)) isWoken = await conversation.deliverNotes(goOn)
    } finally {
      if (!isWoken) setWakeable(hook, false)
      await stepDown()
    }
  }).catch(() => {})
}

/** A script must not wait for a next task. We know one by its flag, or by a terminal that is not in raw mode. */
export async function isInteractive(clientPid: number): Promise<boolean> {
  const { spawnSync } = await import('node:child_process')
  const script = `ps -ww -o args= -p ${clientPid} && stty -a </dev/tty`
  const { status, stdout } = spawnSync('/bin/sh', ['-c', script], { encoding: 'utf8' })
  return status === 0 && !/ (-p|--prompt|--print)[ =\n]/.test(stdout) && stdout.includes('-icanon')
}

/** A note can start a turn only while that hook waits. At any other time, the app must not offer one to an idle agent. */
export function setWakeable({ conversation: { store } }: Hook, isWakeable: boolean): void {
  store.apply({ type: 'missing', what: 'wake', isMissing: !isWakeable })
}
