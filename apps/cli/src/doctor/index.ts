import type { Program } from '../clients/program.ts'
import { exitCodes } from '../exit-codes.ts'
import { checkLauncher } from '../launcher/commands.ts'
import type { Context } from '../terminal.ts'
import { checkClients } from './check-clients.ts'
import { checkRelay } from './check-relay.ts'

const styles = { ok: undefined, warn: 'yellow', fail: 'red' } as const

export async function doctor({ environment, terminal }: Context, running: Program): Promise<number> {
  const counts = { ok: 0, warn: 0, fail: 0 }
  for (const findings of [
    checkRelay(environment),
    checkClients(environment, running),
    checkLauncher(environment, running),
  ]) {
    for await (const finding of findings) {
      counts[finding.level]++
      terminal.print(`${finding.level.padEnd(6)}${finding.text}`, styles[finding.level])
      if (finding.level !== 'ok') terminal.print(`      Fix: ${finding.fix}`)
    }
  }
  const clean = counts.fail + counts.warn === 0
  terminal.print(clean ? '\nAll checks passed.' : `\n${counts.fail} failed, ${counts.warn} to look at.`, 'bold')
  return counts.fail > 0 ? exitCodes.failed : exitCodes.ok
}
