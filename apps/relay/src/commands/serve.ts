import type { Command } from 'commander'
import { addSettingFlags } from './config.ts'
import { builtFiles, loadCommandConfig } from './context.ts'
import { confirmServing } from './desk/access.ts'

const examples = `
Each flag is also a variable and a key of config.jsonc: --public-url is BECKON_PUBLIC_URL and "public_url".
A flag beats a variable, which beats the file. Separate the entries of a list with commas.

Examples:
  beckon-relay serve
  beckon-relay serve --public-url https://laptop.tailnet-name.ts.net
  beckon-relay serve --host 0.0.0.0 --allowed-networks 127.0.0.0/8,192.168.0.0/16`

export function addServeCommand(program: Command): void {
  const command = program.command('serve').description('run the relay').addHelpText('after', examples)
  addSettingFlags(command).action(async () => {
    const loaded = await loadCommandConfig(command)
    await confirmServing(loaded.config)
    const { runRelay } = await import('../server/run.ts')
    await runRelay(loaded, builtFiles())
    // Whatever outlived the deadline for stopping must not hold the process.
    process.exit(0)
  })
}
