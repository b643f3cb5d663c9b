import { execFile } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { removeHome } from './home.ts'
import { startShim } from './mcp.ts'
import { cliProgram, runProgram } from './relay-process.ts'

/** Plays Claude Code's part in one conversation, with the built hook and, if asked, a shim. Call `close()` when done. */
export async function startHookedAgent({ url, token, withShim, project = 'shop', env: more = {} }) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'beckon-hooked-')))
  const cwd = join(home, project)
  mkdirSync(cwd)
  const env = { HOME: home, BECKON_URL: url, BECKON_TOKEN: token, CLAUDE_PID: String(process.pid), ...more }
  const startOwnShim = () => startShim({ env, cwd, name: 'claude-code' })
  let shim = withShim ? await startOwnShim() : undefined
  const event = (name, fields) => ({ hook_event_name: name, session_id: 'one', cwd, ...fields })
  const parse = (text) => (text ? JSON.parse(text) : undefined)
  return {
    home,
    get shim() {
      return shim
    },
    /** Kills the shim, and starts another as the client would. */
    async replaceShim() {
      await shim.kill()
      await shim.close()
      shim = await startOwnShim()
    },
    command: (args) => runProgram(cliProgram, args, { env, cwd }),
    /** The same, as a person runs it. Gives what the terminal showed, and rejects if the command fails. */
    async commandInTerminal(args) {
      const line = [process.execPath, cliProgram, ...args].map((word) => `'${word}'`).join(' ')
      const options = { env: { PATH: process.env.PATH, ...env }, cwd }
      return (await promisify(execFile)('script', ['-qec', line, '/dev/null'], options)).stdout
    },
    /** What `beckon hook` prints for the event. */
    async hook(name, fields = {}) {
      const input = JSON.stringify(event(name, fields))
      const options = { env: { ...env, CLAUDE_CODE_SESSION_ID: fields.session_id ?? 'one' }, cwd, input }
      const { status, stdout, stderr } = await runProgram(cliProgram, ['hook', 'claude-code'], options)
      if (status !== 0 || stderr) throw new Error(`The hook exited ${status}: ${stderr}`)
      return parse(stdout)
    },
    /** The same, by the faster route through the shim. */
    async call(name, fields = {}) {
      const params = { name: 'hook', arguments: { client: 'claude-code', ...event(name, fields) } }
      return parse((await shim.client.callTool(params, undefined, { timeout: 600_000 })).content[0].text)
    },
    async close() {
      await shim?.close()
      await removeHome(home)
    },
  }
}
