import { existsSync, openSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { ReadStream } from 'node:tty'
import { desktopSession, openBrowser } from '@beckon/client/browser'
import { commandLine, recordAudit } from '../../common/audit.ts'
import type { RelayConfig } from '../../config/index.ts'
import { hasDeskMark } from '../../db/data-directory.ts'
import { type Account, requiresPasskey, verifyPassword } from '../../features/accounts/index.ts'
import { OperatorError } from '../../platform/errors.ts'
import type { CommandDeps } from '../context.ts'
import { type Desk, openDesk, readRecord } from './desk.ts'
import { loadKept } from './settings.ts'

const keyboardDevice = process.platform === 'win32' ? '\\\\.\\CONIN$' : '/dev/tty'
/** A script or an agent may run in a pseudo-terminal, and must not wait for ever. */
const patienceMs = 60_000
const passwordTries = 3

export function atTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY)
}

/** Enter alone decides nothing, since it may have been pressed long before. The end of the input is a no. */
export async function confirm(question: string): Promise<boolean> {
  const prompt = (): boolean => process.stdout.write(`${question} [y/n] `)
  prompt()
  const lines = createInterface({ input: process.stdin })
  let reply = ''
  for await (const line of lines) {
    reply = line.trim()
    if (reply) break
    prompt()
  }
  lines.close()
  return /^y(es)?$/i.test(reply)
}

/** For an offer, which Enter alone, the end of the input or a long silence declines. */
export async function readLine(prompt: string): Promise<string> {
  process.stdout.write(`${prompt} `)
  const lines = createInterface({ input: process.stdin, signal: AbortSignal.timeout(patienceMs) })
  const line = await new Promise<string>((resolve) => lines.on('line', resolve).on('close', () => resolve('')))
  lines.close()
  return line.trim()
}

/** Whoever has no desktop still has the link, which is always printed too. */
export async function openInBrowser(desk: Desk, link: string): Promise<void> {
  const session = desktopSession(desk.variables)
  if (session) await openBrowser(session, link)
}

/**
 * Whether these settings name the data of a relay that `up` runs. Agents run as the same OS user as that relay, so a
 * command that lets a browser sign in to it needs a person.
 */
export async function isDeskData(config: RelayConfig): Promise<boolean> {
  if (hasDeskMark(config)) return true
  // PostgreSQL can be reached with any data directory, and a relay of an earlier release has left no mark.
  const desk = openDesk()
  const record = readRecord(desk)
  const kept = record && existsSync(record.config) ? (await loadKept(desk, record.config)).config : undefined
  return kept?.databaseUrl === config.databaseUrl && (config.databaseUrl !== null || kept.dataDir === config.dataDir)
}

/** Standard input and output may be pipes, for a password or a link. An agent's tool captures errors as well. */
export function canAskPerson(): boolean {
  return Boolean(process.stderr.isTTY)
}

/** For a command that lets a browser sign in, and cannot ask for a password because it is how one is recovered. */
export async function requireTerminalAtDesk(config: RelayConfig, what: string): Promise<void> {
  if (canAskPerson() || !(await isDeskData(config))) return
  throw new OperatorError(
    `${what} needs a person, since agents share this relay's computer. Run it yourself in a terminal.`,
  )
}

/** Empty if the person gives none, or nobody is there after all. */
export async function readHidden(prompt: string): Promise<string> {
  const input = process.stdin.isTTY ? process.stdin : new ReadStream(openSync(keyboardDevice, 'r+'))
  // With no output, what is typed is not shown.
  const lines = createInterface({ input, terminal: true, signal: AbortSignal.timeout(patienceMs) })
  lines.on('SIGINT', () => process.exit(130))
  process.stderr.write(`${prompt} `)
  const line = await new Promise<string>((resolve) => lines.on('line', resolve).on('close', () => resolve('')))
  lines.close()
  if (input !== process.stdin) input.destroy()
  process.stderr.write('\n')
  return line
}

/** A password must not get round a passkey that its user requires. */
export const canUsePassword = (user: Account): boolean =>
  user.passwordHash !== null && user.disabledAt === null && !requiresPasskey(user)

/** Those whose password confirms an admin's command. On a relay that has no admin yet, any user's does. */
export function confirmingUsers(users: Account[]): Account[] {
  const admins = users.filter(({ admin }) => admin)
  return (admins.length > 0 ? admins : users).filter(canUsePassword)
}

/** Gives the one of `users` whose password is typed, or undefined if none is typed. */
export async function askForPassword(
  { db, clock }: CommandDeps,
  users: Account[],
  prompt: string,
): Promise<Account | undefined> {
  for (let tries = 1; ; tries++) {
    const password = await readHidden(prompt)
    if (!password) return undefined
    for (const user of users) if (await verifyPassword(password, user.passwordHash)) return user
    const name = users.length === 1 ? users[0]?.name : undefined
    await db.write((tx) => recordAudit(tx, { ...commandLine, action: 'session.refused', user: name, now: clock.now() }))
    if (tries === passwordTries) {
      const fix = `If it is forgotten, run \`beckon-relay user reset-password ${name ?? 'NAME'}\`.`
      throw new OperatorError(`The password was wrong ${passwordTries} times. ${fix}`)
    }
    console.error('That password is wrong.')
  }
}
