import { isAbsolute } from 'node:path'
import { describeCause } from '@beckon/client'
import { entryName, type Finding, type McpClient, type Scope, type ShimStart, toolNames } from '../clients/client.ts'
import { installedClients, knownClients } from '../clients/index.ts'
import { lastingProgram, type Program } from '../clients/program.ts'
import { holdsOnlyRule } from '../clients/rule.ts'
import { isSameValue, isTable, readDocument, UnusableConfig } from '../config-files/index.ts'
import type { Environment } from '../connection/index.ts'
import { shortPath } from '../terminal.ts'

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
  const start = startOf(fields)
  if (!start) {
    yield { level: 'warn', text: `${where} starts no program, so it was not checked.`, fix }
    return
  }
  if (scope === 'project' && !isOurs(start, lastingProgram(environment, running))) {
    // Checking a repository that was just cloned must not run what its author chose.
    yield { level: 'warn', text: `${where} is not as this copy of Beckon writes it, so it was not started.`, fix }
    return
  }

  try {
    const { listTools } = await import('./list-tools.ts')
    const tools = await listTools(environment, start)
    if (!toolNames.every((name) => tools.includes(name))) throw new Error("it does not list Beckon's tools")
  } catch (error) {
    yield { level: 'fail', text: `${where} does not work: ${describeCause(error)}`, fix }
    return
  }
  yield { level: 'ok', text: `${where} starts and lists both tools` }
  if (client.hooks) yield client.hooks.check(scope, { node: start.command, script: start.args[0] ?? '' }, fix)
  for (const file of client.rules?.[scope]?.().preferred.filter(holdsOnlyRule) ?? []) {
    const text = `${shortPath(environment, file)} holds only Beckon's rule, and hides your own instructions.`
    yield { level: 'warn', text, fix: `Run \`${command} --rules\`.` }
  }

  if (fields.disabled === true || fields.enabled === false) {
    yield { level: 'fail', text: `${where} is switched off.`, fix: `Switch it on in ${client.title}'s MCP settings.` }
  }
  if (!isAbsolute(start.command)) {
    yield { level: 'warn', text: `"${start.command}" may not be found when it starts without your PATH.`, fix }
  }
  const budget = Number(start.env.BECKON_WAIT_SECONDS)
  const others = client.otherSettings?.check(scope) ?? { limitSeconds: Infinity, missing: [] }
  const limit = Math.min(entryLimitSeconds(entry), others.limitSeconds)
  if (budget >= limit) yield { level: 'fail', text: `a call waits ${budget} s, but is cut off at ${limit} s.`, fix }
  const lacking = [...Object.keys(client.settings).filter((key) => key !== 'type' && !fields[key]), ...others.missing]
  if (lacking.length > 0) yield { level: 'warn', text: `its settings lack ${lacking.join(', ')}.`, fix }
}

/** Reads an entry that anyone may have written, for any client. Undefined if it starts no program. */
function startOf(entry: Record<string, unknown>): ShimStart | undefined {
  const [command, ...args] = [entry.command, entry.args ?? []].flat()
  if (typeof command !== 'string') return undefined
  const variables = Object.entries(Object(entry.env ?? entry.environment))
  const env = Object.fromEntries(variables.map(([name, value]) => [name, String(value)]))
  return { command, args: args.map(String), env }
}

function isOurs({ command, args, env }: ShimStart, { node, script }: Program): boolean {
  const harmless = /^(BECKON_\w+|RUN_MCP_TIMEOUT_MS|NODE_EXTRA_CA_CERTS)$/
  return isSameValue([command, ...args], [node, script, 'mcp']) && Object.keys(env).every((name) => harmless.test(name))
}

function entryLimitSeconds({ client: { timeout }, fields }: Entry): number {
  return timeout ? Number(fields[timeout.key]) / timeout.perSecond || timeout.defaultSeconds : Infinity
}
