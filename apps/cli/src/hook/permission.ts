import type { Answer, Permission } from '@beckon/contract'
import { answerLines } from '@beckon/contract/content'
import { inputExcess } from '@beckon/contract/json-size'
import { limits } from '@beckon/contract/limits'
import { allows, planOf, type Verdict, verdictLabels } from '@beckon/contract/permission'
import { reveal } from '@beckon/contract/reveal'
import { messageOf, partsOf, titleOf } from '@beckon/contract/tool-use'
import type { Prompt } from './ask-owner.ts'

/** `suggestions` are Claude Code's `permission_suggestions`. Another client may give its `grant` ready made. */
type Request = Permission & { suggestions?: unknown; grant?: Grant }

type Abilities = {
  /** Claude Code ignores the approval of a plan unless its input comes back. Codex refuses that field. */
  echoesPlan: boolean
  /** Whether a denial can also end the turn. */
  stops: boolean
  /** Whether the client's own dialog offers its auto mode. */
  autoMode?: boolean
}

/** What a `PermissionRequest` hook prints as its `decision`. */
export type Decision =
  | { behavior: 'allow'; updatedInput?: unknown; updatedPermissions?: object[] }
  | { behavior: 'deny'; message: string; interrupt?: true }

export const permissionOutput = (decision: Decision | undefined): object => ({
  hookSpecificOutput: { hookEventName: 'PermissionRequest', decision },
})

/** `adds` is what its decision holds beyond the plain allow or deny. */
type Offer = { verdict: Verdict; description?: string; adds?: { updatedPermissions?: object[]; interrupt?: true } }

/** The question for a tool's use, and what each reply to it decides. The relay makes a note of text beside an Allow. */
export function permissionPrompt(
  { tool, input = {}, suggestions, grant = sessionGrant(suggestions) }: Request,
  abilities: Abilities,
): { prompt: Prompt; decide(reply: Answer): Decision } {
  const permission = { tool, input }
  const isPlan = planOf(permission) !== undefined
  const offers = isPlan ? planOffers(abilities) : toolOffers(grant, abilities)
  const prompt = {
    title: titleOf(permission),
    message: messageOf(partsOf(permission)),
    options: offers.map(({ verdict, description }) => ({ label: verdictLabels[verdict], description })),
    placeholder: isPlan ? 'What should change?' : 'A reason, which the agent gets with Deny',
    // The message holds the whole request too, so one that is too intricate to be data can still be asked.
    permission: inputExcess(input) ? undefined : permission,
  }

  function decide(reply: Answer): Decision {
    const { adds } = offers[reply.choices[0] ?? 1] ?? {}
    if (allows(prompt, reply)) {
      return {
        behavior: 'allow',
        ...(abilities.echoesPlan && tool === 'ExitPlanMode' && { updatedInput: input }),
        ...adds,
      }
    }
    const words = answerLines(prompt, { ...reply, choices: [], text: reply.text.trim() }).join('\n')
    const wordless = isPlan
      ? 'The user wants changes to this plan. Ask them which.'
      : 'The user denied this through Beckon.'
    return { behavior: 'deny', message: words || wordless, interrupt: adds?.interrupt }
  }
  return { prompt, decide }
}

function toolOffers(grant: Grant | undefined, { stops, autoMode }: Abilities): Offer[] {
  const offers: Offer[] = [{ verdict: 'allow' }, { verdict: 'deny' }]
  if (grant) {
    offers.push({ verdict: 'allowForSession', description: grant.shown, adds: { updatedPermissions: grant.updates } })
  }
  if (stops) offers.push({ verdict: 'denyAndStop', adds: { interrupt: true } })
  if (autoMode) offers.push({ verdict: 'allowInAutoMode', adds: { updatedPermissions: [auto] } })
  return offers
}

function planOffers({ echoesPlan, autoMode }: Abilities): Offer[] {
  const offers: Offer[] = [{ verdict: 'approve' }, { verdict: 'requestChanges' }]
  if (echoesPlan) offers.push({ verdict: 'approveAndAcceptEdits', adds: { updatedPermissions: [acceptEdits] } })
  if (autoMode) offers.push({ verdict: 'approveInAutoMode', adds: { updatedPermissions: [auto] } })
  return offers
}

/** `updates` go to Claude Code as `updatedPermissions`. `shown` says all that they grant, a line for each rule. */
type Grant = { updates: object[]; shown: string }

type Item = { update: object; lines: string[] }

/** Any other destination is a settings file. */
const destination = 'session'

const acceptEdits = { type: 'setMode', mode: 'acceptEdits', destination }
const auto = { ...acceptEdits, mode: 'auto' }

/**
 * What "Allow for this session" grants, out of Claude Code's suggestions. Each update is built anew from the values that
 * are shown, so nothing is granted unseen. A change of mode covers far more than a rule, so it is used only without one.
 */
function sessionGrant(suggestions: unknown): Grant | undefined {
  const given: Record<string, unknown>[] = Array.isArray(suggestions) ? suggestions.map((one) => Object(one)) : []
  const rules = given.flatMap(readRules)
  const acceptsEdits =
    rules.length === 0 && given.some(({ type, mode }) => type === 'setMode' && mode === 'acceptEdits')
  const mode = acceptsEdits ? [{ update: acceptEdits, lines: ['Edits, and file commands such as rm'] }] : []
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
