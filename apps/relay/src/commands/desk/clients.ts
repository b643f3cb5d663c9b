import { spawnSync } from 'node:child_process'
import { whatHooksSend } from '@beckon/contract/away'
import * as z from 'zod'
import { OperatorError } from '../../platform/errors.ts'
import { builtPath } from '../context.ts'
import type { Change, Desk } from './desk.ts'

const setup = ['setup', '--hooks', '--rules', '--yes']

/** What `beckon setup --plan` prints, unless it fails before it has one. */
const Plan = z.object({ found: z.boolean(), changed: z.array(z.string()), affectsOtherServers: z.boolean() })

/** Runs `beckon`. It is to use the stored login, whatever relay this shell's variables name. */
export function runAgentCommand(desk: Desk, args: string[], script = desk.paths.agentScript) {
  const env = { ...desk.variables, BECKON_URL: '', BECKON_TOKEN: '', BECKON_HEADERS: '' }
  const { status, stdout, stderr } = spawnSync(desk.node, [script, ...args], { env, cwd: desk.home, encoding: 'utf8' })
  return { ok: status === 0, stdout, output: `${stdout}${stderr}` }
}

/**
 * Asks `beckon setup` what it would change. Undefined if that is nothing, and `none` if it finds no client.
 * Until the lasting copy of `beckon` is made, the built one answers for it.
 */
export function planClients(desk: Desk, { copied }: { copied: boolean }): Change | 'none' | undefined {
  const script = copied ? undefined : builtPath('../cli/beckon.js')
  const { ok, stdout } = runAgentCommand(desk, [...setup, '--plan'], script)
  // A module that NODE_OPTIONS loads may print too.
  const line = stdout.match(/^\{.*/m)?.[0]
  const plan = line ? Plan.parse(JSON.parse(line)) : undefined
  if (plan?.found === false) return 'none'
  const files = new Set(plan?.changed.map((file) => `\n      ${file}`))
  if (ok && files.size === 0) return undefined
  const foreground = plan?.affectsOtherServers
    ? "\n    One setting affects Claude Code's other MCP servers: their long calls stay in the foreground too."
    : ''
  return {
    summary: `Add Beckon to your clients, with its hooks and a short rule for the agent:${[...files].join('')}${foreground}\n    ${whatHooksSend}`,
    make() {
      const done = runAgentCommand(desk, setup)
      // The plan has named the files. What is left to show is what each client still needs from the person.
      console.log(`\n${done.ok ? done.output.replace(/^ {4}[+-] .*\n/gm, '') : done.output}`.trimEnd())
      if (done.ok) return
      throw new OperatorError(
        'The relay is up, but a client is not set up: see above, and run `beckon-relay up` again.',
      )
    },
  }
}
