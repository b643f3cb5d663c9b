import { text } from 'node:stream/consumers'
import { Name, NewPassword } from '@beckon/contract'
import type { Command } from 'commander'
import { commandLine } from '../common/audit.ts'
import {
  createUser,
  hashPassword,
  issueResetPath,
  listUsers,
  lockAdmins,
  resetPassword,
} from '../features/accounts/index.ts'
import { OperatorError } from '../platform/errors.ts'
import { type CommandDeps, check, loadCommandConfig, namedUser, withDatabase } from './context.ts'
import {
  askForPassword,
  canAskPerson,
  confirmingUsers,
  isDeskData,
  readHidden,
  requireTerminalAtDesk,
} from './desk/person.ts'
import { formatTable } from './output.ts'

const addHelp = `
On a relay that \`up\` runs, every user but the first needs an admin's password, typed in a terminal.

Examples:
  beckon-relay user add lin
  printf %s "$PASSWORD" | beckon-relay user add ada --admin --password-stdin`

const resetHelp = `
Their passkeys and single sign-on stop working, and their tokens do not. The reset goes into the audit log, and the user is notified of it.
On a relay that \`up\` runs, it works only in a terminal.`

export function addUserCommands(program: Command): void {
  const user = program.command('user').description('add and list users, and reset a password')
  user
    .command('add')
    .description('add a user')
    .argument('<name>', 'what they sign in with; case does not matter')
    .option('--admin', 'let them invite and manage users')
    .option('--password-stdin', 'read the password from standard input, instead of asking for it')
    .addHelpText('after', addHelp)
    .action(async (typed: string, flags: { admin?: boolean; passwordStdin?: boolean }, command: Command) => {
      const name = check(Name, typed, 'The name')
      if (!flags.passwordStdin && !canAskPerson()) {
        throw new OperatorError('Pipe the password in, and add --password-stdin. See `beckon-relay user add --help`.')
      }
      const { config } = await loadCommandConfig(command)
      const passwordHash = await (flags.passwordStdin ? readPasswordHash() : askForNewPassword(name))
      const newUser = { name, admin: flags.admin ?? false, passwordHash }
      await withDatabase(config, (deps) => addUser(deps, newUser), { create: true })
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
    .addHelpText('after', resetHelp)
    .action(async (name: string, flags: { passwordStdin?: boolean }, command: Command) => {
      const { config } = await loadCommandConfig(command)
      await requireTerminalAtDesk(config, 'A reset')
      const passwordHash = flags.passwordStdin ? await readPasswordHash() : null
      await withDatabase(config, (deps) => reset(deps, name, passwordHash))
    })
}

async function addUser(deps: CommandDeps, user: Parameters<typeof createUser>[1]): Promise<void> {
  const atDesk = await isDeskData(deps.config)
  const approver = atDesk ? await askToAddUser(deps) : undefined
  await deps.db.write(async (tx) => {
    await lockAdmins(tx)
    // Checked in the write, so that of two commands only one adds the first user.
    if (atDesk && !approver && (await listUsers(tx)).length > 0) {
      throw new OperatorError(
        "Nobody was added: that needs a person, since agents share this relay's computer. Run it in a terminal and " +
          "type an admin's password, or make an invitation in the app, under Settings, Admin.",
      )
    }
    await createUser(tx, user, { ...commandLine, tell: approver, now: deps.clock.now() })
  })
}

/** Gives the name of the admin who agreed. */
async function askToAddUser(deps: CommandDeps): Promise<string | undefined> {
  const users = await deps.db.read((tx) => listUsers(tx))
  if (users.length === 0 || !canAskPerson()) return undefined
  const able = confirmingUsers(users)
  if (able.length === 0) {
    throw new OperatorError(
      'Nobody was added: no admin can confirm it with a password. Make an invitation in the app, under Settings, Admin.',
    )
  }
  const prompt = `To confirm, type the password for ${able.map(({ name }) => name).join(' or ')}:`
  return (await askForPassword(deps, able, prompt))?.name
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
    return console.log(
      'The password is set, any passkeys and single sign-on are removed, and every browser of that user is signed out.',
    )
  }
  const { path } = await db.write(async (tx) => issueResetPath(tx, await namedUser(tx, name), act))
  console.error(
    'The old password is void, and so is any passkey or single sign-on. This link sets a new one, once, within 24 hours:',
  )
  console.log((config.publicUrl ?? `http://127.0.0.1:${config.port}`) + path)
}

async function askForNewPassword(name: string): Promise<string> {
  const password = await readHidden(`Choose a password for ${name}:`)
  const hash = await hashNewPassword(password)
  if (password === (await readHidden('Type it again:'))) return hash
  throw new OperatorError('The two passwords differ, so nothing was changed.')
}

async function readPasswordHash(): Promise<string> {
  if (process.stdin.isTTY) return hashNewPassword(await readHidden('New password:'))
  // Line ends come from `echo` or an editor. Spaces are the password's own.
  return hashNewPassword((await text(process.stdin)).replace(/[\r\n]\s*$/, ''))
}

function hashNewPassword(password: string): Promise<string> {
  if (/[\p{Cc}\uFFFD]/u.test(password)) {
    throw new OperatorError('The password must be one line of plain UTF-8 text, or nobody could type it.')
  }
  check(NewPassword, password, 'The password')
  if (password !== password.trim()) console.error('The password begins or ends with a space, which is part of it.')
  return hashPassword(password)
}
