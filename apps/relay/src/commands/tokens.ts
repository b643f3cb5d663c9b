import { NewToken } from '@beckon/contract'
import type { Command } from 'commander'
import { commandLine } from '../common/audit.ts'
import { createToken, tokenTerms } from '../features/tokens/index.ts'
import { OperatorError } from '../platform/errors.ts'
import { type CommandDeps, check, loadCommandConfig, namedUser, withDatabase } from './context.ts'

type TokenFlags = { user: string; label?: string; team?: string; expiresInDays?: string }

export function addTokenCommands(program: Command): void {
  program
    .command('token')
    .description('make a token for an agent')
    .command('create')
    .description('make a token, and print it alone on standard output')
    .requiredOption('--user <name>', 'the user whom the agent asks')
    .option('--label <text>', 'what the app calls it, such as the machine it is for')
    .option('--team <team>', "a team of that user's, which gets its questions by default")
    .option('--expires-in-days <days>', 'without it, the token never expires')
    .addHelpText('after', '\nExample:\n  export BECKON_TOKEN=$(beckon-relay token create --user ada --label ci)')
    .action(async (flags: TokenFlags, command: Command) => {
      const { config } = await loadCommandConfig(command)
      await withDatabase(config, (deps) => printNewToken(deps, flags))
    })
}

async function printNewToken({ db, clock }: CommandDeps, flags: TokenFlags): Promise<void> {
  const days = flags.expiresInDays === undefined ? undefined : Number(flags.expiresInDays)
  if (!NewToken.shape.expiresInDays.safeParse(days).success) {
    throw new OperatorError('--expires-in-days must be a whole number from 1 to 3650.')
  }
  const wanted = { label: check(NewToken.shape.label, flags.label, '--label'), team: flags.team, expiresInDays: days }
  const { token } = await db.write(async (tx) => {
    const user = await namedUser(tx, flags.user)
    if (user.disabledAt !== null) throw new OperatorError(`${user.name} is disabled. Enable them in the app first.`)
    const now = clock.now()
    return createToken(tx, user.id, await tokenTerms(tx, user.id, wanted, now), { ...commandLine, now })
  })
  console.log(token)
}
