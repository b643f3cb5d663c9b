import { basename } from 'node:path'
import {
  hasEntry,
  holdsOnlyRule,
  holdsRule,
  installedClients,
  isTheirs,
  knownClients,
  type McpClient,
  type RulePlace,
  rule,
  shortPath,
  withoutRule,
  withRule,
} from '../clients/index.ts'
import type { Task } from './task.ts'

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
