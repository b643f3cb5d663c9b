import { basename } from 'node:path'
import {
  addHooks,
  approvals,
  backgrounding,
  entryFor,
  entryName,
  hasEntry,
  hasHooks,
  holdsOnlyRule,
  holdsRule,
  hookCommand,
  installedClients,
  isTheirs,
  keepsCallsInForeground,
  knownClients,
  type McpClient,
  plugin,
  type RulePlace,
  removeHooks,
  rule,
  shortPath,
  withoutRule,
  withRule,
} from '../clients/index.ts'
import { type ConfigDocument, formatOf, openDocument, peekDocument } from '../config-files/index.ts'
import type { Task } from './task.ts'

/** An entry that pointed at `/mcp` would, with these left in, be neither one kind nor the other. */
const remoteKeys = ['url', 'httpUrl', 'serverUrl', 'headers', 'http_headers', 'bearer_token_env_var', 'type']

export async function install(task: Task, client: McpClient): Promise<void> {
  const { terminal, editor, scope, options } = task
  const settings = client.claudeSettings?.[scope]
  const inForeground = !settings || (await installClaudeSettings(task, client, settings))
  const waitSeconds = inForeground ? client.waitSeconds : backgrounding.waitSeconds

  const config = client.config[scope]
  if (config) {
    const others = (client.otherConfigs ?? []).filter((file) => hasEntry(client, file))
    for (const file of [config, ...others])
      editor.editConfig(file, (document) => addEntry(task, client, document, waitSeconds))
  } else {
    const document = openDocument(formatOf('printed.json'), '')
    addEntry(task, client, document, waitSeconds)
    terminal.print(`  Add this to its MCP settings:\n\n${document.text}`)
  }

  const hooks = client.hooks?.[scope]
  const changedBefore = editor.tally.changed.length
  if (hooks && !settings && (options.hooks || peekDocument(hooks, hasHooks))) {
    editor.editConfig(hooks, (document) => addOurHooks(task, client, document))
  }
  if (
    config &&
    client.pluginPackages &&
    (options.hooks || peekDocument(config, (document) => plugin.findPlugin(document) !== undefined))
  ) {
    installPlugin(task, config, client.pluginPackages)
  }
  // Codex stops running a hook whose command has changed, until it is trusted again.
  const hooksTouched = options.hooks || editor.tally.changed.length > changedBefore
  if (options.rules) addRule(task, client)

  const { notes = {} } = client
  const hookNote =
    hooks || client.pluginPackages
      ? notes.hooks
      : 'It has no hooks that can grant a permission safely, so none were added.'
  const remarks = [notes.always, notes[scope], hooksTouched && hookNote, !options.rules && notes.withoutRules]
  for (const note of remarks) if (note) terminal.print(note.replace(/^/gm, '  '), 'yellow')
}

function addEntry(task: Task, client: McpClient, document: ConfigDocument, waitSeconds: number | undefined): void {
  const { node, script } = task.program
  // Some clients drop this variable, and without it a relay with a private certificate authority is unreachable.
  const { NODE_EXTRA_CA_CERTS } = task.environment.variables
  const env = {
    ...(waitSeconds && { BECKON_WAIT_SECONDS: String(waitSeconds) }),
    ...(NODE_EXTRA_CA_CERTS && { NODE_EXTRA_CA_CERTS }),
    ...client.env,
  }
  // Trae splits its command at spaces.
  const command = client.name === 'trae' && node.includes(' ') ? basename(node) : node
  const entry = entryFor(client, { command, args: [script, 'mcp'], env })
  const path = [client.serversKey, entryName]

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

function addOurHooks({ environment, program }: Task, client: McpClient, document: ConfigDocument): void {
  addHooks(document, client.name, hookCommand(environment, program, client.name))
}

function installPlugin({ editor, terminal, program, scope }: Task, config: string, packages: string): void {
  if (!editor.editConfig(config, (document) => plugin.addPlugin(document, program.script))) return
  if (!plugin.waitsForNpm(packages)) return
  if (scope === 'user')
    editor.editText(plugin.npmSettingsIn(packages), plugin.impatience.join('\n'), plugin.withImpatience)
  else terminal.print(`  ${plugin.slowStart} Setup without --project prevents that.`, 'yellow')
}

/** Gives whether Claude Code will now keep a long call in the foreground. */
async function installClaudeSettings(task: Task, client: McpClient, file: string): Promise<boolean> {
  const { terminal, editor, scope, options } = task
  const already = [file, client.claudeSettings?.user].some((path) => path && peekDocument(path, keepsCallsInForeground))
  const agreed = !already && (await agreeToForeground(task))
  editor.tally.affectsOtherServers ||= agreed

  const written = editor.editConfig(file, (document) => {
    for (const { list, item } of approvals(scope)) if (!document.list(list).includes(item)) document.append(list, item)
    if (agreed) document.set(backgrounding.path, '0')
    // Hooks from an earlier run follow the program if it has moved.
    if (options.hooks || hasHooks(document)) addOurHooks(task, client, document)
  })
  if (!already && !agreed) terminal.print('  That setting was left out. Run this with --yes to make it.', 'yellow')
  return already || (agreed && written)
}

async function agreeToForeground({ terminal, options }: Task): Promise<boolean> {
  terminal.print(`  After ${backgrounding.seconds} s it moves a call to the background, where an answer does not count`)
  terminal.print(`  as yours. ${backgrounding.path.at(-1)}=0 stops that, for every MCP server.`)
  terminal.print(`  Without it, waiting for you costs a model turn every ${backgrounding.waitSeconds} s.`)
  if (options.yes) return true
  return !options.dryRun && terminal.confirm('  Make that setting?')
}

export function uninstall(task: Task, client: McpClient): void {
  const { terminal, editor, scope, options } = task
  const everything = !options.hooks && !options.rules
  const [config, settings, hooks] = [client.config, client.claudeSettings, client.hooks].map((files) => files?.[scope])
  const before = editor.tally.changed.length + editor.tally.failed

  if (everything && config) {
    const others = (client.otherConfigs ?? []).filter((file) => hasEntry(client, file))
    for (const file of [config, ...others])
      editor.editConfig(file, (document) => document.remove([client.serversKey, entryName]))
  }
  if (everything && settings) {
    editor.editConfig(settings, (document) => {
      removeHooks(document)
      for (const { list, item } of approvals(scope)) {
        const index = document.list(list).indexOf(item)
        if (index >= 0) document.remove([...list, index])
      }
      const ours = editor.receipt.has(settings, backgrounding.path) && keepsCallsInForeground(document)
      if (ours) document.remove(backgrounding.path)
    })
  } else if ((everything || options.hooks) && hooks) {
    editor.editConfig(hooks, removeHooks)
  }
  if ((everything || options.hooks) && config && client.pluginPackages) {
    editor.editConfig(config, plugin.removePlugin)
    const npmSettings = plugin.npmSettingsIn(client.pluginPackages)
    if (scope === 'user') editor.editText(npmSettings, "Beckon's settings for npm", plugin.withoutImpatience)
  }
  if (everything || options.rules) removeRule(task, client)

  if (!config) terminal.print(`  If you pasted the "${entryName}" entry into its MCP settings, take it out there.`)
  else if (editor.tally.changed.length + editor.tally.failed === before) terminal.print('  Nothing to remove', 'dim')
}

export function addRule(task: Task, client: McpClient): void {
  const { environment, terminal, editor, scope } = task
  const place = client.rules?.[scope]?.()
  if (!place) {
    terminal.print(`  Add this rule to its instructions:\n\n${rule}\n`)
    return
  }
  const harmed = findHarmed(task, place)
  if (harmed) {
    const name = shortPath(environment, place.file)
    terminal.print(`  The rule was left out: ${name} would hide your ${harmed.name} from ${harmed.title}.`, 'yellow')
    terminal.print('  Copy your instructions into that file, and run this again.', 'yellow')
  } else if (editor.editText(place.file, rule, withRule)) {
    for (const file of place.preferred.filter(holdsOnlyRule))
      editor.discard(file, `the file, which held only the rule and hid ${basename(place.file)}`)
  }
}

/** Another client that would prefer this client's new file to the one that the user wrote. */
function findHarmed({ environment, scope }: Task, { file }: RulePlace): { title: string; name: string } | undefined {
  if (isTheirs(file)) return undefined
  for (const { title, rules } of installedClients(environment)) {
    const other = rules?.[scope]?.()
    if (other?.preferred.includes(file)) return { title, name: basename(other.file) }
  }
  return undefined
}

/** Unless the rule itself is to go, it stays in a file that a client outside this run still depends on. */
export function removeRule({ environment, terminal, editor, scope, options, clients }: Task, client: McpClient): void {
  const others = knownClients(environment).filter(
    (other) =>
      !options.rules && !clients.some(({ name }) => name === other.name) && hasEntry(other, other.config[scope]),
  )
  const place = client.rules?.[scope]?.()
  // The file in use is always tried, so that one which cannot be read is reported.
  for (const file of place?.all.filter((file) => file === place.file || holdsRule(file)) ?? []) {
    const reader = holdsRule(file) && others.find((other) => other.rules?.[scope]?.().file === file)
    if (reader) terminal.print(`  The rule stays in ${shortPath(environment, file)}, for ${reader.title}.`, 'dim')
    else editor.editText(file, "Beckon's rule", withoutRule)
  }
}
