import { execFileSync } from 'node:child_process'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, inject, onTestFailed, onTestFinished } from 'vitest'
import { startClient } from './real-clients.ts'

const headless = ['-p', 'exec', '--skip-git-repo-check']
const socketIn = (home) => ['-S', join(home, 'tmux.sock')]

/** Claude Code's first-run screens need the network, so it gets the file of someone who has been through them. */
const onboarded = (cwd) => ({
  hasCompletedOnboarding: true,
  customApiKeyResponses: { approved: ['made-up-key'], rejected: [] },
  projects: { [cwd]: { hasTrustDialogAccepted: true } },
})

/** Starts a client as a person does, in a terminal. That is tmux, inside the client's own namespace. `launch` gives another command for it. */
export async function startInTerminal(name, options) {
  const tmux = inject('tmux')
  const client = await startClient(name, {
    ...options,
    files: (cwd) => ({
      ...(name === 'claude-code' && { '.claude.json': JSON.stringify(onboarded(cwd)) }),
      ...options.files,
    }),
    launch: (command, home) => [
      ...[tmux, '-u', '-f', '/dev/null', ...socketIn(home), 'new-session', '-d', '-x', '140', '-y', '50'],
      ...(options.launch?.(command, home) ?? command.filter((word) => !headless.includes(word))),
      ...[';', 'set', 'remain-on-exit', 'on', ';', 'wait-for', 'never'],
    ],
  })
  // It never exits by itself: the test's end kills it.
  client.finished.catch(() => {})
  const home = dirname(client.cwd)
  const control = (...words) => execFileSync(tmux, [...socketIn(home), ...words], { encoding: 'utf8', stdio: 'pipe' })
  const screen = () => control('capture-pane', '-p', '-J', '-S', '-200').replace(/\s+$/gm, '')
  const shows = (text) => expect.poll(screen, { timeout: 80_000 }).toMatch(text)
  await shows(/\S/)

  let last = ''
  onTestFinished(() => {
    last = screen()
  })
  onTestFailed(() => console.error(`The terminal of ${name}:\n${last.trim()}`))
  return {
    ...client,
    home,
    screen,
    shows,
    tmux: control,
    press: (...keys) => void control('send-keys', ...keys),
    /** It is pasted, since Codex takes an Enter that follows fast typing for part of a paste. */
    async submit(text) {
      control('set-buffer', text, ';', 'paste-buffer', '-p')
      await shows(text)
      // Gemini CLI takes an Enter for a line break until a timer has run after the paste, and shows no sign of that.
      await sleep(1000)
      control('send-keys', 'Enter')
    },
  }
}
