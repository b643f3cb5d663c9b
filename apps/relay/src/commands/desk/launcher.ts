import { spawnSync } from 'node:child_process'
import * as z from 'zod'
import { runAgentCommand } from './clients.ts'
import type { Desk } from './desk.ts'
import { atTerminal, readLine } from './person.ts'

/** Of what `beckon launcher status --json` prints. */
const Status = z.object({ folders: z.array(z.string()), clients: z.array(z.string()) })

const later = 'To start agents from the app, run `beckon launcher allow` in a project.'

/** It lets a web page start programs, so it is no part of the plan, and `--yes` never agrees to it. */
export async function offerLauncher(desk: Desk, { asks }: { asks: boolean }): Promise<void> {
  const line = runAgentCommand(desk, ['launcher', 'status', '--json']).stdout.match(/^\{.*/m)?.[0]
  const status = line ? Status.parse(JSON.parse(line)) : undefined
  if (!status || status.folders.length > 0) return
  if (!asks || !atTerminal() || status.clients.length === 0) return console.log(later)

  const reply = await readLine('\nAlso let the app start agents on this machine, in a folder that you choose? [y/N]')
  const folder = /^y(es)?$/i.test(reply) && (await readLine('Which folder? Those inside it are allowed too:'))
  if (!folder) return console.log(later)
  const args = [desk.paths.agentScript, 'launcher', 'allow', '--', folder.replace(/^~(?=$|[/\\])/, () => desk.home)]
  const env = { ...desk.variables, BECKON_URL: '', BECKON_TOKEN: '', BECKON_HEADERS: '' }
  if (spawnSync(desk.node, args, { env, cwd: desk.cwd, stdio: 'inherit' }).status !== 0) console.log(later)
}
