// Adds one client's entry, hooks and rule, or takes them out.
import { basename } from 'node:path'
import { entryName, type McpClient, type SetupContext, usualStartKeys } from '../clients/client.ts'
import { hasEntry, installedClients, knownClients } from '../clients/index.ts'
import { holdsOnlyRule, holdsRule, isUsersOwn, type RuleFiles, rule, withoutRule, withRule } from '../clients/rule.ts'
import { type ConfigDocument, formatOf, openDocument } from '../config-files/index.ts'
import { shortPath } from '../terminal.ts'

/** The keys of an entry for the relay's `/mcp`. They must go when that entry becomes one for the shim. */
const remoteKeys = ['url', 'httpUrl', 'serverUrl', 'headers', 'http_headers', 'bearer_token_env_var', 'type']

export async function install(context: SetupContext, client: McpClient): Promise<void> {
  const { terminal, editor, scope, options } = context
  const { hooks, notes = {} } = client
  const waitSeconds = (await client.otherSettings?.install(context)) ?? client.waitSeconds

  for (const file of configsOf(context, client)) {
    editor.editConfig(file, (document) => addEntry(context, client, document, waitSeconds))
  }
  if (!client.config[scope]) {
    const document = openDocument(formatOf('printed.json'), '')
    addEntry(context, client, document, waitSeconds)
    terminal.print(`  Add this to its MCP settings:\n\n${document.text}`)
  }

  const changedBefore = editor.tally.changed.length
  // Hooks that are there already must follow the program if it has moved.
  if (options.hooks || hooks?.isInstalled(scope)) hooks?.install(context)
  // A client may ask the user to trust a changed hook again, so the note is repeated then.
  const hooksTouched = options.hooks || editor.tally.changed.length > changedBefore
  if (options.rules) addRule(context, client)
  else for (const file of client.rules?.[scope]?.().all.filter(holdsRule) ?? []) editor.editText(file, rule, withRule)

  const hookNote = hooks ? notes.hooks : 'It has no hooks that can grant a permission safely, so none were added.'
  const remarks = [notes.always, notes[scope], hooksTouched && hookNote, !options.rules && notes.withoutRules]
  for (const note of remarks) if (note) terminal.print(note.replace(/^/gm, '  '), 'yellow')
}

export function uninstall(context: SetupContext, client: McpClient): void {
  const { terminal, editor, scope, options } = context
  const everything = !options.hooks && !options.rules
  const before = editor.tally.changed.length + editor.tally.failed

  if (everything) {
    for (const file of configsOf(context, client)) {
      editor.editConfig(file, (document) => document.remove([client.serversKey, entryName]))
    }
    client.otherSettings?.remove(context)
  }
  if (everything || options.hooks) client.hooks?.remove(context)
  for (const file of options.hooks ? configsOf(context, client) : []) {
    editor.editConfig(file, (document) => {
      for (const key of ['env', 'environment']) document.remove([client.serversKey, entryName, key, 'BECKON_HOOKS'])
    })
  }
  if (everything || options.rules) removeRule(context, client)

  if (!client.config[scope])
    terminal.print(`  If you pasted the "${entryName}" entry into its MCP settings, take it out there.`)
  else if (editor.tally.changed.length + editor.tally.failed === before) terminal.print('  Nothing to remove', 'dim')
}

function configsOf({ scope }: SetupContext, client: McpClient): string[] {
  const config = client.config[scope]
  return config ? [config, ...(client.otherConfigs ?? []).filter((file) => hasEntry(client, file))] : []
}

function addEntry(
  context: SetupContext,
  client: McpClient,
  document: ConfigDocument,
  waitSeconds: number | undefined,
): void {
  const { node, script } = context.program
  // Some clients drop this variable, and without it a relay with a private certificate authority is unreachable.
  const { NODE_EXTRA_CA_CERTS } = context.environment.variables
  const path = [client.serversKey, entryName]
  const budget = Number(
    Object(document.get([...path, 'env']) ?? document.get([...path, 'environment'])).BECKON_WAIT_SECONDS,
  )
  // A user who has shortened the budget knows of a limit that setup does not, and `beckon update` must not undo that.
  const isUsersChoice = budget > 0 && budget < (waitSeconds ?? 0) && budget !== client.shortWaitSeconds
  const { hooks } = client
  const hasHooks = hooks && (context.options.hooks || hooks.isInstalled(context.scope) || hooks.isInstalled('user'))
  const env = {
    // The shim gives the model its instructions before any hook has run.
    ...(hasHooks && { BECKON_HOOKS: '1' }),
    ...(waitSeconds && !isUsersChoice && { BECKON_WAIT_SECONDS: String(waitSeconds) }),
    ...(NODE_EXTRA_CA_CERTS && { NODE_EXTRA_CA_CERTS }),
    ...client.env,
  }
  const startKeys = client.startKeys ?? usualStartKeys
  const entry = { ...startKeys({ command: node, args: [script, 'mcp'], env }), ...client.settings }

  for (const [key, ours] of Object.entries(client.settings)) {
    const present = document.get([...path, key])
    // The user's own items of a list stay.
    if (Array.isArray(ours) && Array.isArray(present)) {
      entry[key] = [...present, ...ours.filter((item) => !present.includes(item))]
    }
  }
  const wasRemote = document.get([...path, 'command']) === undefined
  document.merge(path, entry)
  if (wasRemote) for (const key of remoteKeys) if (!(key in entry)) document.remove([...path, key])
}

function addRule(context: SetupContext, client: McpClient): void {
  const { environment, terminal, editor, scope } = context
  const chosen = client.rules?.[scope]?.()
  if (!chosen) {
    terminal.print(`  Add this rule to its instructions:\n\n${rule}\n`)
    return
  }
  const conflict = findConflict(context, chosen)
  if (conflict) {
    const name = shortPath(environment, chosen.file)
    terminal.print(
      `  The rule was left out: ${name} would hide your ${conflict.name} from ${conflict.title}.`,
      'yellow',
    )
    terminal.print('  Copy your instructions into that file, and run this again.', 'yellow')
  } else if (editor.editText(chosen.file, rule, withRule)) {
    for (const file of chosen.preferred.filter(holdsOnlyRule))
      editor.discard(file, `the file, which held only the rule and hid ${basename(chosen.file)}`)
  }
}

/** Another client that would read the new file in place of the user's instructions. */
function findConflict(
  { environment, scope }: SetupContext,
  { file }: RuleFiles,
): { title: string; name: string } | undefined {
  if (isUsersOwn(file)) return undefined
  for (const { title, rules } of installedClients(environment)) {
    const other = rules?.[scope]?.()
    if (other?.preferred.includes(file)) return { title, name: basename(other.file) }
  }
  return undefined
}

/** Without `--rules`, the rule stays in a file that is also read by a client which keeps its entry. */
function removeRule({ environment, terminal, editor, scope, options, clients }: SetupContext, client: McpClient): void {
  const others = knownClients(environment).filter(
    (other) =>
      !options.rules && !clients.some(({ name }) => name === other.name) && hasEntry(other, other.config[scope]),
  )
  const chosen = client.rules?.[scope]?.()
  // The file in use is always tried, so that one which cannot be read is reported.
  for (const file of chosen?.all.filter((file) => file === chosen.file || holdsRule(file)) ?? []) {
    const reader = holdsRule(file) && others.find((other) => other.rules?.[scope]?.().file === file)
    if (reader) terminal.print(`  The rule stays in ${shortPath(environment, file)}, for ${reader.title}.`, 'dim')
    else editor.editText(file, "Beckon's rule", withoutRule)
  }
}
