import { basename } from 'node:path'
import {
  addHooks,
  approvals,
  backgrounding,
  entryFor,
  entryName,
  hasEntry,
  hasHooks,
  hookCommand,
  keepsCallsInForeground,
  type McpClient,
  plugin,
} from '../clients/index.ts'
import { type ConfigDocument, formatOf, openDocument, peekDocument } from '../config-files/index.ts'
import { addRule } from './rules.ts'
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
