import { existsSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { desktopSession } from '@beckon/client/browser'
import { loadConfig } from '../../config/index.ts'
import { OperatorError } from '../../platform/errors.ts'
import { listen } from '../../server/http-server.ts'
import { runRelay, type Serving } from '../../server/run.ts'
import { builtFiles } from '../context.ts'
import { describeFailure } from '../output.ts'
import { confirmServing, confirmUp, refuseNewerDatabase } from './access.ts'
import { answers, lockDesk, runningPid, startRelay, stopRelay } from './background.ts'
import { planClients, runAgentCommand } from './clients.ts'
import { type Change, type Desk, type DeskRecord, openDesk, readRecord, writeWhole } from './desk.ts'
import { offerLauncher } from './launcher.ts'
import { planLogin, readLoginState, untilSetUp } from './login.ts'
import { atTerminal, confirm, openInBrowser } from './person.ts'
import { addPhone, planPhone, planPortChange, tailscaleProblem } from './phone.ts'
import { pathAdvice, planAgentCopy, planCommands, planRelayCopy } from './programs.ts'
import { autostartProblem, enabledManager, planAutostart } from './service-managers.ts'
import { type DeskSettings, localUrl, planSettings, settingsMark } from './settings.ts'

type UpFlags = Record<string, unknown> & { yes?: boolean; user?: string; phone?: boolean; public?: boolean }

/** Each change is worked out from what is there now, so a second run finishes what a first one left. */
type Plan = {
  changes: Change[]
  /** The one of them that replaces an older relay. Until it is made, the database must not be migrated. */
  upgrade: Change | undefined
  goesPublic: boolean
  finish(unlock: () => void): Promise<void>
}

export async function up(flags: UpFlags): Promise<void> {
  exitOnInterrupt()
  const desk = openDesk()
  // First, since planning opens the database, and so would migrate it under an older relay on that port.
  const settings = await planSettings(desk, flags)
  await refuseTakenPort(desk, settings)
  const plan = await planUp(desk, flags)
  if (plan.changes.length === 0) console.log('Nothing needs to change.')
  else {
    showPlan(plan)
    // Agents run `up --yes`, and not every client has hooks that deny them `--public`.
    if (plan.goesPublic && !atTerminal()) {
      throw new OperatorError('Nothing was changed. A public address needs a person: run this yourself in a terminal.')
    }
    const asks = !flags.yes || plan.goesPublic
    if (asks && !atTerminal()) throw new OperatorError('Nothing was changed. To make these changes, add --yes.')
    if (asks && !(await confirm('Go ahead?'))) throw new OperatorError('Nothing was changed.')
  }
  await carryOut(desk, plan, await confirmUp(desk, settings.config, flags.user))
}

async function planUp(desk: Desk, flags: UpFlags): Promise<Plan> {
  let settings = await planSettings(desk, flags)
  const phone = flags.phone ? planPhone(desk, settings, flags.public) : undefined
  if (phone?.publicUrl) settings = await planSettings(desk, { ...flags, publicUrl: phone.publicUrl })
  const { config, url } = settings
  const target = { config, url, userName: flags.user }

  const relayCopy = planRelayCopy(desk)
  const agentCopy = planAgentCopy(desk)
  const autostart = planAutostart(desk)
  const running = runningPid(desk) !== undefined
  const copy = relayCopy && { ...relayCopy, make: () => whileStopped(desk, relayCopy) }
  // One that is stopped counts too, since a service or a shim will start it.
  const upgrade = running || existsSync(desk.paths.relay) ? copy : undefined
  if (upgrade) await refuseNewerDatabase(config)
  const login = planLogin(desk, target, upgrade ? undefined : await readLoginState(desk, target))
  const clients = planClients(desk, { copied: !agentCopy })

  const earlier = readRecord(desk)
  const { file: markFile, hash } = settingsMark(config)
  const setUp = { url, node: desk.node, script: desk.paths.relayScript, config: settings.file, settings: hash }
  const record: DeskRecord = { ...setUp, session: desktopSession(desk.variables) ?? earlier?.session ?? {} }
  const same = isDeepStrictEqual(earlier, { ...setUp, session: earlier?.session })
  const stale = !same || relayCopy || (running && !(await answers(url)))
  const start: Change = {
    summary: `${running ? 'Restart' : 'Run'} the relay in the background, at ${url}`,
    async make() {
      await stopRelay(desk)
      writeWhole(desk.paths.record, `${JSON.stringify(record, null, 2)}\n`)
      await startRelay(desk, record)
      writeWhole(markFile, hash)
    },
  }
  const changes = [
    phone ? phone.change : planPortChange(desk, settings),
    copy,
    agentCopy,
    planCommands(desk),
    settings.change,
    autostart,
    stale || !running ? start : undefined,
    login,
    clients === 'none' ? undefined : clients,
  ].filter((change) => change !== undefined)

  async function finish(unlock: () => void): Promise<void> {
    // The database could not be read before the restart, so only now can a revoked token be noticed.
    if (!login) await planLogin(desk, target, await readLoginState(desk, target))?.make()
    const { user } = await readLoginState(desk, target)
    // The token's first use also tells an open app that this machine is connected.
    const check = runAgentCommand(desk, ['remote'])
    if (!check.ok) throw new OperatorError(`The relay is up, but \`beckon\` cannot use it. ${check.output}`)
    if (agentCopy) runAgentCommand(desk, ['launcher', 'restart'])
    const comesBack = enabledManager(desk)
      ? 'It starts when you log in'
      : "After a reboot, an agent's question starts it"
    const lines = [
      `\nBeckon is running at ${url}, and this machine's agents ask ${user?.name}. ${comesBack}.`,
      autostartProblem(desk),
      pathAdvice(desk),
      clients === 'none' && 'No MCP client was found. Once you have one, run `beckon-relay up` again.',
      typeof clients === 'object' &&
        'Restart your client, and tell the agent: "Ask me through Beckon what to do next."',
      !phone && !config.publicUrl && 'To add your phone: beckon-relay up --phone',
      !phone && tailscaleProblem(desk, config),
    ]
    console.log(lines.filter(Boolean).join('\n'))
    // Before the wait for a password, which must not hold up a shim that wakes the relay.
    unlock()
    if (phone) await addPhone(desk, config, { plan: phone, user, mayAsk: !flags.yes })
    await offerLauncher(desk, { asks: changes.length > 0 && !flags.yes && !phone })
  }
  return { changes, upgrade, goesPublic: phone?.goesPublic ?? false, finish }
}

/** If the change fails, the relay that was running runs again. */
async function whileStopped(desk: Desk, change: Change): Promise<void> {
  const record = (await stopRelay(desk)) && readRecord(desk)
  try {
    await change.make()
  } catch (error) {
    if (record) await startRelay(desk, record).catch((failure) => console.error(describeFailure(failure)))
    throw error
  }
}

function showPlan({ changes }: Plan): void {
  console.log(`\`beckon-relay up\` will:\n${changes.map(({ summary }) => `  - ${summary}`).join('\n')}\n`)
  console.log("An agent that runs as the same OS user as the relay could read the relay's database.\n")
}

function exitOnInterrupt(): void {
  process.on('SIGINT', () => {
    console.error('\nbeckon-relay: Interrupted. Run `beckon-relay up` again to finish.')
    process.exit(130)
  })
}

async function carryOut(desk: Desk, { changes, upgrade, finish }: Plan, audit?: () => Promise<void>): Promise<void> {
  const held = lockDesk(desk)
  if (!upgrade) await audit?.()
  for (const change of changes) {
    await change.make()
    if (change === upgrade) await audit?.()
  }
  await finish(() => held.release())
}

async function refuseTakenPort(desk: Desk, { config, url }: DeskSettings): Promise<void> {
  // An address that is not this machine's is refused before anything is sent to it, or a working relay is stopped.
  await (await listen({ ...config, port: 0 })).close(0)
  const earlier = readRecord(desk)
  if (runningPid(desk) !== undefined && (!earlier || new URL(earlier.url).port === new URL(url).port)) return
  if (await answers(url)) {
    const fix = 'Stop it and run `beckon-relay up` again, or give this one its own --port and --data-dir.'
    throw new OperatorError(`Port ${config.port} is already in use by a relay that \`up\` did not start. ${fix}`)
  }
  await (await listen(config)).close(0)
}

/** `npm start` on a terminal: serves, opens the set-up link, and once there is a user offers to hand over to `up`. */
export async function serveAndOfferUp(flags: UpFlags): Promise<void> {
  const desk = openDesk()
  const loaded = await loadConfig(flags, desk)
  const kept = readRecord(desk)
  // After a `git pull`, this is how the kept relay is upgraded. Another port asks for a second relay beside it.
  if (kept && (!loaded.sources.has('port') || kept.url === localUrl(loaded.config))) return up(flags)

  await confirmServing(loaded.config)
  let agreed: Plan | undefined
  await runRelay(loaded, builtFiles(), async (serving) => {
    if (serving.setupPath) {
      await openInBrowser(desk, localUrl(serving.config) + serving.setupPath)
      await untilSetUp(serving.config)
    }
    agreed = kept ? undefined : await offerUp(desk, flags, serving)
    return agreed ? 'stop' : 'serve'
  })
  exitOnInterrupt()
  if (agreed) await carryOut(desk, agreed)
  process.exit(0)
}

async function offerUp(desk: Desk, flags: UpFlags, { config }: Serving): Promise<Plan | undefined> {
  console.log('')
  try {
    const plan = await planUp(desk, flags)
    showPlan(plan)
    if (await confirm('Go ahead?')) return plan
  } catch (error) {
    console.log(`\`beckon-relay up\` would keep it running, but: ${describeFailure(error)}`)
  }
  console.log(`Nothing was changed. The relay serves at ${localUrl(config)} until you press Ctrl+C.`)
  return undefined
}
