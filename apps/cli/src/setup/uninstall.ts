import {
  approvals,
  backgrounding,
  entryName,
  hasEntry,
  keepsCallsInForeground,
  type McpClient,
  plugin,
  removeHooks,
} from '../clients/index.ts'
import { removeRule } from './rules.ts'
import type { Task } from './task.ts'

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
