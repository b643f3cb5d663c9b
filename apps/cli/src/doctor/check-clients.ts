import { isAbsolute } from 'node:path'
import {
  approvals,
  backgrounding,
  entryName,
  hasHooks,
  holdsOnlyRule,
  hookCommand,
  hooksFailInPowerShell,
  hooksRun,
  installedClients,
  keepsCallsInForeground,
  knownClients,
  type Launch,
  lacksHooks,
  lastingProgram,
  launchOf,
  type McpClient,
  type Program,
  plugin,
  type Scope,
  shortPath,
  toolNames,
} from '../clients/index.ts'
import { isSameValue, isTable, readDocument, UnusableConfig } from '../config-files/index.ts'
import type { Environment } from '../connection/index.ts'
import { type Finding, messageOf } from './finding.ts'

type Entry = { client: McpClient; scope: Scope; file: string; fields: Record<string, unknown> }

export async function* checkClients(environment: Environment, running: Program): AsyncGenerator<Finding> {
  const installed = installedClients(environment).map(({ name }) => name)
  let findings = 0
  for (const client of knownClients(environment)) {
    for await (const finding of checkClient(environment, running, client, installed.includes(client.name))) {
      findings++
      yield { ...finding, text: `${client.title}: ${finding.text}` }
    }
  }
  if (findings === 0) {
    const fix = 'Run `beckon setup CLIENT`, or `beckon setup other` for an entry to paste.'
    yield { level: 'warn', text: 'Clients: none was found whose config can be checked.', fix }
  }
}

async function* checkClient(
  environment: Environment,
  running: Program,
  client: McpClient,
  installed: boolean,
): AsyncGenerator<Finding> {
  let missing = installed && Object.keys(client.config).length > 0
  for (const scope of ['user', 'project'] as const) {
    const file = client.config[scope]
    if (!file || (scope === 'project' && file === client.config.user)) continue
    try {
      const fields = readDocument(file).get([client.serversKey, entryName])
      if (!isTable(fields)) continue
      yield* checkEntry(environment, running, { client, scope, file, fields })
    } catch (error) {
      if (!(error instanceof UnusableConfig)) throw error
      const text = `${shortPath(environment, error.file ?? file)} ${error.message}.`
      yield { level: 'fail', text, fix: `Mend it, then run \`beckon setup ${client.name}\`.` }
    }
    missing = false
  }
  if (missing) yield { level: 'warn', text: 'it has no Beckon entry.', fix: `Run \`beckon setup ${client.name}\`.` }
}

async function* checkEntry(environment: Environment, running: Program, entry: Entry): AsyncGenerator<Finding> {
  const { client, scope, fields } = entry
  const where = `the entry in ${shortPath(environment, entry.file)}`
  const command = `beckon setup ${client.name}${scope === 'project' ? ' --project' : ''}`
  const fix = `Run \`${command}\`.`
  const launch = launchOf(fields)
  if (!launch) {
    yield { level: 'warn', text: `${where} starts no program, so it was not checked.`, fix }
    return
  }
  if (scope === 'project' && !isOurs(launch, lastingProgram(environment, running))) {
    // Checking a repository that was just cloned must not run what its author chose.
    yield { level: 'warn', text: `${where} is not as this copy of Beckon writes it, so it was not started.`, fix }
    return
  }

  try {
    const { listTools } = await import('./list-tools.ts')
    const tools = await listTools(environment, launch)
    if (!toolNames.every((name) => tools.includes(name))) throw new Error("it does not list Beckon's tools")
  } catch (error) {
    yield { level: 'fail', text: `${where} does not work: ${messageOf(error)}`, fix }
    return
  }
  yield { level: 'ok', text: `${where} starts and lists both tools` }
  yield* checkHooks(environment, entry, launch, fix)
  if (client.pluginPackages) yield checkPlugin(entry, client.pluginPackages, launch, fix)
  for (const file of client.rules?.[scope]?.().preferred.filter(holdsOnlyRule) ?? []) {
    const text = `${shortPath(environment, file)} holds only Beckon's rule, and hides your own instructions.`
    yield { level: 'warn', text, fix: `Run \`${command} --rules\`.` }
  }

  if (fields.disabled === true || fields.enabled === false) {
    yield { level: 'fail', text: `${where} is switched off.`, fix: `Switch it on in ${client.title}'s MCP settings.` }
  }
  if (!isAbsolute(launch.command)) {
    yield { level: 'warn', text: `"${launch.command}" may not be found when it starts without your PATH.`, fix }
  }
  const budget = Number(launch.env.BECKON_WAIT_SECONDS)
  const limit = limitSeconds(entry)
  if (budget >= limit) yield { level: 'fail', text: `a call waits ${budget} s, but is cut off at ${limit} s.`, fix }
  const lacking = lackingSettings(entry)
  if (lacking.length > 0) yield { level: 'warn', text: `its settings lack ${lacking.join(', ')}.`, fix }
}

/** A hook fails in silence, so it is compared with the entry's program, which has just been seen to work. */
function* checkHooks(
  environment: Environment,
  { client, scope }: Entry,
  launch: Launch,
  fix: string,
): Generator<Finding> {
  const file = client.hooks?.[scope]
  if (!file) return
  const document = readDocument(file)
  const command = hookCommand(environment, { node: launch.command, script: launch.args[0] ?? '' }, client.name)
  const where = `the hooks in ${shortPath(environment, file)}`
  if (!hasHooks(document))
    yield { level: 'ok', text: 'it has no hooks; `beckon setup --hooks` adds them, for remote mode' }
  else if (environment.platform === 'win32' && hooksFailInPowerShell(document))
    yield { level: 'warn', text: `${where} open with a quoted path, which PowerShell does not run.`, fix }
  else if (!hooksRun(document, command))
    yield { level: 'warn', text: `${where} run another program than the entry.`, fix }
  else if (lacksHooks(document, client.name)) {
    const text = `${where} are incomplete: newer ones let you follow, pause and stop a run from the app.`
    yield { level: 'warn', text, fix: fix.replace('`.', ' --hooks`.') }
  } else yield { level: 'ok', text: `${where} run the same program` }
}

function checkPlugin({ file }: Entry, packages: string, launch: Launch, fix: string): Finding {
  const found = plugin.findPlugin(readDocument(file))
  if (!found) return { level: 'ok', text: 'it has no plugin; `beckon setup --hooks` adds it, for remote mode' }
  if (found !== plugin.pluginUrl(launch.args[0] ?? '')) {
    return { level: 'warn', text: 'its plugin is from another copy of Beckon than the entry.', fix }
  }
  if (!plugin.waitsForNpm(packages)) return { level: 'ok', text: 'its plugin is from the same program' }
  return {
    level: 'warn',
    text: `it may start slowly. ${plugin.slowStart}`,
    fix: 'Run `beckon setup opencode --hooks`.',
  }
}

function isOurs({ command, args, env }: Launch, { node, script }: Program): boolean {
  const harmless = /^(BECKON_\w+|RUN_MCP_TIMEOUT_MS|NODE_EXTRA_CA_CERTS)$/
  return isSameValue([command, ...args], [node, script, 'mcp']) && Object.keys(env).every((name) => harmless.test(name))
}

function limitSeconds({ client, scope, fields }: Entry): number {
  const { timeout, claudeSettings } = client
  if (!timeout) return Infinity
  const seconds = Number(fields[timeout.key]) / timeout.perSecond || timeout.defaultSeconds
  const files = [claudeSettings?.user, claudeSettings?.[scope]]
  const backgrounds = claudeSettings && !files.some((file) => file && keepsCallsInForeground(readDocument(file)))
  return backgrounds ? Math.min(seconds, backgrounding.seconds) : seconds
}

function lackingSettings({ client, scope, fields }: Entry): string[] {
  const keys = Object.keys(client.settings).filter((key) => key !== 'type' && !fields[key])
  const file = client.claudeSettings?.[scope]
  if (!file) return keys
  const settings = readDocument(file)
  const unapproved = approvals(scope).filter(({ list, item }) => !settings.list(list).includes(item))
  return [...keys, ...unapproved.map(({ item }) => `approval for ${item}`)]
}
