import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { removeHome } from './home.ts'
import { cliProgram } from './relay-process.ts'

export function temporaryHome() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'beckon-cli-')))
  onTestFinished(() => removeHome(home))
  return home
}

export const variablesFor = (relay, user) => ({
  HOME: temporaryHome(),
  BECKON_URL: relay.url,
  BECKON_TOKEN: user.agent.token,
  // Claude Code's hook acts only on the events of this session.
  CLAUDE_CODE_SESSION_ID: 'one',
})

/** Starts a program in `env.HOME`, with only `env`. The output fills as it comes, and `done` gives it with the status. */
export function startProgram(command, args, { env, input = '' }) {
  const child = spawn(command, args, { env, cwd: env.HOME })
  onTestFinished(() => void child.kill('SIGKILL'))
  const output = { stdout: '', stderr: '' }
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text))
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text))
  child.stdin.on('error', () => {}).end(input)
  const done = once(child, 'close').then(([status]) => ({ status, ...output }))
  return { child, output, done }
}

export const startCli = (args, options) => startProgram(process.execPath, [cliProgram, ...args], options)

export const runCli = (args, options) => startCli(args, options).done

export const nextQuestion = (user) =>
  vi.waitUntil(async () => (await user.get('/questions?state=open')).body.items[0], { timeout: 60_000, interval: 30 })

export async function answerNext(user, answer) {
  const { status, body } = await user.post(`/questions/${(await nextQuestion(user)).id}/answer`, answer)
  if (status !== 200) throw new Error(JSON.stringify(body))
  return body
}
