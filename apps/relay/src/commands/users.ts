import { text } from 'node:stream/consumers'
import { Name, NewPassword } from '@beckon/contract'
import type { Command } from 'commander'
import { commandLine } from '../features/audit/index.ts'
import { hashPassword } from '../features/sign-in/index.ts'
import { createUser, issueResetPath, listUsers, resetPassword } from '../features/users/index.ts'
import { OperatorError } from '../platform/operator-error.ts'
import { check, namedUser } from './arguments.ts'
import { type CommandDeps, loadCommandConfig, withDatabase } from './context.ts'
import { formatTable } from './table.ts'

export function addUserCommands(program: Command): void {
  const user = program.command('user').description('add and list users, and reset a password')
  user
    .command('add')
    .description('add a user')
    .argument('<name>', 'what they sign in with; case does not matter')
    .option('--admin', 'let them invite and manage users')
    .option('--password-stdin', 'read the password from standard input (required)')
    .addHelpText('after', '\nExample:\n  printf %s "$PASSWORD" | beckon-relay user add ada --admin --password-stdin')
    .action(async (typed: string, flags: { admin?: boolean; passwordStdin?: boolean }, command: Command) => {
      const name = check(Name, typed, 'The name')
      if (!flags.passwordStdin) {
        throw new OperatorError('Pipe the password in, and add --password-stdin. See `beckon-relay user add --help`.')
      }
      const { config } = await loadCommandConfig(command)
      const newUser = { name, admin: flags.admin ?? false, passwordHash: await readPasswordHash() }
      await withDatabase(
        config,
        ({ db, clock }) => db.write((tx) => createUser(tx, newUser, { ...commandLine, now: clock.now() })),
        { create: true },
      )
      console.log(`Added ${name} as ${newUser.admin ? 'an admin' : 'a member'}.`)
    })
  user
    .command('list')
    .description('list the users')
    .action(async (_flags: unknown, command: Command) => {
      const { config } = await loadCommandConfig(command)
      await withDatabase(config, printUsers)
    })
  user
    .command('reset-password')
    .description("void a user's password, sign their browsers out, and print a link that sets a new one")
    .argument('<name>', 'the user')
    .option('--password-stdin', 'set the password read from standard input, and print no link')
    .addHelpText(
      'after',
      '\nTheir tokens keep working. The reset goes into the audit log, and the app tells the user of it.',
    )
    .action(async (name: string, flags: { passwordStdin?: boolean }, command: Command) => {
      const { config } = await loadCommandConfig(command)
      const passwordHash = flags.passwordStdin ? await readPasswordHash() : null
      await withDatabase(config, (deps) => reset(deps, name, passwordHash))
    })
}

async function printUsers({ db }: CommandDeps): Promise<void> {
  const users = await db.read((tx) => listUsers(tx))
  if (users.length === 0) return console.error('There are no users yet. `beckon-relay user add` makes one.')
  const rows = users.map(({ name, admin, disabledAt, signedInAt }) => [
    name,
    admin ? 'admin' : 'member',
    disabledAt === null ? 'active' : 'disabled',
    signedInAt === null ? 'never' : new Date(signedInAt).toISOString(),
  ])
  console.log(formatTable([['NAME', 'ROLE', 'STATE', 'LAST SIGN-IN'], ...rows]))
}

async function reset({ db, clock, config }: CommandDeps, name: string, passwordHash: string | null): Promise<void> {
  const act = { ...commandLine, now: clock.now() }
  if (passwordHash) {
    await db.write(async (tx) => resetPassword(tx, await namedUser(tx, name), passwordHash, act))
    return console.log('The password is set, any passkeys are removed, and every browser of that user is signed out.')
  }
  const { path } = await db.write(async (tx) => issueResetPath(tx, await namedUser(tx, name), act))
  console.error('The old password is void, and so is any passkey. This link sets a new one, once, within 24 hours:')
  console.log((config.publicUrl ?? `http://127.0.0.1:${config.port}`) + path)
}

async function readPasswordHash(): Promise<string> {
  if (process.stdin.isTTY) console.error('Type the password, then press Enter and Ctrl+D. It will be visible.')
  // Line ends come from `echo` or an editor. Spaces are the password's own.
  const password = (await text(process.stdin)).replace(/[\r\n]\s*$/, '')
  if (/[\p{Cc}\uFFFD]/u.test(password)) {
    throw new OperatorError('The password must be one line of plain UTF-8 text, or nobody could type it.')
  }
  check(NewPassword, password, 'The password')
  if (password !== password.trim()) console.error('The password begins or ends with a space, which is part of it.')
  return hashPassword(password)
}
