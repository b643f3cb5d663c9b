import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { cliProgram } from './relay-process.ts'

const program = `#!${process.execPath}
const fs = require('node:fs')
const file = (name) => require('node:path').join(__dirname, name)
const args = process.argv.slice(2)
const [command] = args
const prompt = command === '--bg' ? fs.readFileSync(0, 'utf8') : undefined
fs.appendFileSync(file('calls'), JSON.stringify({ args, prompt, cwd: process.cwd() }) + '\\n')
while (fs.existsSync(file('hold' + command))) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)
if (fs.existsSync(file('fail' + command))) {
  console.error('Its supervisor does not answer.')
  process.exit(1)
}

const sessions = fs.existsSync(file('sessions')) ? JSON.parse(fs.readFileSync(file('sessions'))) : []
if (command === 'agents') console.log(JSON.stringify(sessions))
if (command === '--bg') {
  const sessionId = args.find((arg) => arg.startsWith('--resume='))?.slice(9) ?? crypto.randomUUID()
  const id = sessionId.slice(0, 8)
  fs.writeFileSync(file('sessions'), JSON.stringify([...sessions, { id, sessionId, kind: 'background' }]))
  if (!fs.existsSync(file('silent'))) {
    require('node:child_process').execFileSync(process.execPath, [${JSON.stringify(cliProgram)}, 'hook', 'claude-code'], {
      input: JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: sessionId, cwd: process.cwd(), prompt }),
      env: { ...process.env, CLAUDE_PID: '${process.pid}', CLAUDE_CODE_SESSION_ID: sessionId },
    })
  }
  console.log('backgrounded · ' + id)
}
`

/** Puts a `claude` in `folder` that plays its background mode, for moments at which the real one cannot be held. */
export function playClaude(folder) {
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'claude'), program, { mode: 0o755 })
  const log = join(folder, 'calls')
  const calls = (command) =>
    (existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .filter(({ args }) => args[0] === command)
  return {
    calls,
    wasCalled: (command) => expect.poll(() => calls(command).length, { timeout: 30_000 }).toBe(1),
    /** That command then waits, until the returned function is called. */
    hold(command) {
      writeFileSync(join(folder, `hold${command}`), '')
      return () => rmSync(join(folder, `hold${command}`))
    },
    fail: (command) => writeFileSync(join(folder, `fail${command}`), ''),
    /** Its hooks then do not run. */
    silence: () => writeFileSync(join(folder, 'silent'), ''),
  }
}
