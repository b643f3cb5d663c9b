import { type ConfigDocument, type Path, valueAt } from '../config-files/index.ts'
import { longestTimeoutSeconds } from './timeouts.ts'

const events = [
  { name: 'PermissionRequest', timeout: longestTimeoutSeconds },
  { name: 'PreToolUse', timeout: longestTimeoutSeconds, matcher: 'AskUserQuestion', only: 'claude-code' },
  { name: 'Stop', timeout: 30 },
  { name: 'UserPromptSubmit', timeout: 30 },
]

const eventsOf = (clientName: string): typeof events => events.filter(({ only = clientName }) => only === clientName)

const ourCommand = /\bbeckon(\.js)?["']? hook (claude-code|codex)$/

export function hasHooks(document: ConfigDocument): boolean {
  return events.some(({ name }) => findOurs(document, name).length > 0)
}

/** Whether every hook is there, and runs this command, however it is quoted. */
export function hooksRun(document: ConfigDocument, clientName: string, command: string): boolean {
  const bare = (text: string): string => text.replace(/["'\\]/g, '')
  return eventsOf(clientName).every(({ name }) => commandsOf(document, name).map(bare).includes(bare(command)))
}

export function hooksFailInPowerShell(document: ConfigDocument): boolean {
  return events.some(({ name }) => commandsOf(document, name).some((command) => /^["']/.test(command)))
}

function commandsOf(document: ConfigDocument, event: string): string[] {
  return findOurs(document, event).map((path) => String(document.get([...path, 'command'])))
}

export function addHooks(document: ConfigDocument, clientName: string, command: string): void {
  for (const { name, timeout, matcher } of eventsOf(clientName)) {
    const hook = { type: 'command', command, timeout }
    const [present] = findOurs(document, name)
    if (present) document.merge(present, hook)
    else document.append(['hooks', name], { ...(matcher && { matcher }), hooks: [hook] })
  }
}

export function removeHooks(document: ConfigDocument): void {
  for (const { name } of events) {
    for (const path of findOurs(document, name).reverse()) {
      const sharesGroup = document.list(path.slice(0, -1)).length > 1
      document.remove(sharesGroup ? path : path.slice(0, -2))
    }
  }
}

function findOurs(document: ConfigDocument, event: string): Path[] {
  return document.list(['hooks', event]).flatMap((group, groupIndex) => {
    const hooks = valueAt(group, ['hooks'])
    return (Array.isArray(hooks) ? hooks : []).flatMap((hook, index) =>
      ourCommand.test(String(valueAt(hook, ['command']))) ? [['hooks', event, groupIndex, 'hooks', index]] : [],
    )
  })
}
