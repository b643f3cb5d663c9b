import type { Answer, Permission } from '@beckon/contract'
import { answerLines } from '@beckon/contract/content'
import { allows, inputExcess, planOf, type Verdict, verdictLabels } from '@beckon/contract/permission'
import { messageOf, partsOf, titleOf } from '@beckon/contract/tool-use'
import { askOwner, type Prompt } from './ask-owner.ts'
import type { Hook } from './event.ts'
import { acceptEdits, type Grant, sessionGrant } from './session-grant.ts'

/** `suggestions` are Claude Code's `permission_suggestions`. Another client may give its `grant` ready made. */
type Request = Permission & { suggestions?: unknown; grant?: Grant }

type Abilities = {
  /** Claude Code ignores the approval of a plan unless its input comes back. Codex refuses that field. */
  echoesPlan: boolean
  /** Whether a denial can also end the turn. */
  stops: boolean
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

/** Claude Code's `PermissionRequest`. */
export async function answerPermission(hook: Hook): Promise<void> {
  const { tool, input, suggestions } = hook.event
  if (!tool) return
  const { prompt, decide } = permissionPrompt({ tool, input, suggestions }, { echoesPlan: true, stops: true })
  await askOwner(hook, prompt, (reply) => permissionOutput(decide(reply)))
}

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

function toolOffers(grant: Grant | undefined, { stops }: Abilities): Offer[] {
  const offers: Offer[] = [{ verdict: 'allow' }, { verdict: 'deny' }]
  if (grant) {
    offers.push({ verdict: 'allowForSession', description: grant.shown, adds: { updatedPermissions: grant.updates } })
  }
  if (stops) offers.push({ verdict: 'denyAndStop', adds: { interrupt: true } })
  return offers
}

function planOffers({ echoesPlan }: Abilities): Offer[] {
  const offers: Offer[] = [{ verdict: 'approve' }, { verdict: 'requestChanges' }]
  if (echoesPlan) offers.push({ verdict: 'approveAndAcceptEdits', adds: { updatedPermissions: [acceptEdits] } })
  return offers
}
