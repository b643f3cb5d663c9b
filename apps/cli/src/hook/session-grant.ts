import { limits } from '@beckon/contract/limits'
import { reveal } from '@beckon/contract/reveal'

/** `updates` go to Claude Code as `updatedPermissions`. `shown` says all that they grant, a line for each rule. */
export type Grant = { updates: object[]; shown: string }

type Item = { update: object; lines: string[] }

/** Any other destination is a settings file. */
const destination = 'session'

export const acceptEdits = { type: 'setMode', mode: 'acceptEdits', destination }

/**
 * What "Allow for this session" grants, out of Claude Code's suggestions. Each update is built anew from the values that
 * are shown, so nothing is granted unseen. A change of mode covers far more than a rule, so it is used only without one.
 */
export function sessionGrant(suggestions: unknown): Grant | undefined {
  const given: Record<string, unknown>[] = Array.isArray(suggestions) ? suggestions.map((one) => Object(one)) : []
  const rules = given.flatMap(readRules)
  const acceptsEdits =
    rules.length === 0 && given.some(({ type, mode }) => type === 'setMode' && mode === 'acceptEdits')
  const mode = acceptsEdits ? [{ update: acceptEdits, lines: ['Accept all edits to files'] }] : []
  const items = [...rules, ...mode, ...given.flatMap(readDirectories)]
  const shown = items.flatMap(({ lines }) => lines.map((line) => reveal(line).replaceAll('\n', '⟨U+000A⟩'))).join('\n')
  return shown && shown.length <= limits.option ? { updates: items.map(({ update }) => update), shown } : undefined
}

function readRules({ type, behavior, rules: given }: Record<string, unknown>): Item[] {
  if (type !== 'addRules' || behavior !== 'allow' || !Array.isArray(given)) return []
  const rules = given.flatMap((rule) => {
    const { toolName, ruleContent } = Object(rule)
    const known = typeof toolName === 'string' && ['string', 'undefined'].includes(typeof ruleContent)
    return known ? [{ toolName, ruleContent }] : []
  })
  const lines = rules.map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : toolName))
  return rules.length > 0 ? [{ update: { type, rules, behavior, destination }, lines }] : []
}

function readDirectories({ type, directories: given }: Record<string, unknown>): Item[] {
  if (type !== 'addDirectories' || !Array.isArray(given)) return []
  const directories = given.filter((directory) => typeof directory === 'string')
  const lines = directories.map((directory) => `Work in ${directory}`)
  return directories.length > 0 ? [{ update: { type, directories, destination }, lines }] : []
}
