// Codex's requests for approval, as its daemon sends them, and as its hook does where there is no daemon.
import type { Permission } from '@beckon/contract'
import { askOwner } from '../../hook/ask-owner.ts'
import { type Hook, listOf, textOf } from '../../hook/event.ts'
import { type Decision, permissionOutput, permissionPrompt } from '../../hook/permission.ts'
import * as steering from '../../hook/steering.ts'
import type { Daemon, Fields, Message } from './daemon.ts'
import { holdPrompt, isFollowed } from './hold.ts'

type Choice = 'accept' | 'acceptForSession' | 'decline' | 'cancel'

type Approval = Permission & {
  /** What "Allow for this session" covers, if Codex can keep that. */
  forSession?: string
  /** Whether `cancel` is offered, which ends the turn. */
  stops: boolean
  /** The command or edit whose status shows whether it was refused. */
  itemId?: unknown
  resultOf(choice: Choice): object
}

/** Codex tells of a refusal at once, but says nothing when an allowed command starts. */
const refusalMs = 1000

/** Gives undefined for a request that the app could not show in full. */
export async function readApproval(
  daemon: Daemon,
  { method, params }: Message,
  directory: string | undefined,
): Promise<Approval | undefined> {
  const description = textOf(params.reason)
  const withDecision = { stops: true, resultOf: (decision: Choice): object => ({ decision }) }
  switch (method) {
    case 'item/commandExecution/requestApproval': {
      const { kind, command, cwd, networkApprovalContext: network, additionalPermissions: permissions } = params
      if (!command && !network) return undefined
      const isPlain = kind === 'command' && !params.approvalId && !network && !permissions
      // For a plain command the terminal offers a permanent rule instead, but Codex takes this narrower answer too.
      const lasts = isPlain || listOf(params.availableDecisions).includes('acceptForSession')
      const covered = network ? `Network access to ${Object(network).host}` : 'This exact command'
      const given = { command: command && withoutShell(String(command)), description, network, permissions }
      return {
        ...withDecision,
        tool: kind === 'writeStdin' ? 'write_stdin' : 'Bash',
        input: withoutEmpty({ ...given, cwd: cwd !== directory && cwd }),
        forSession: lasts ? covered : undefined,
        itemId: isPlain ? params.itemId : undefined,
      }
    }
    case 'item/fileChange/requestApproval': {
      const command = await patchOf(daemon, params).catch(() => undefined)
      if (!command) return undefined
      const input = withoutEmpty({ command, description, grantRoot: params.grantRoot })
      return { ...withDecision, tool: 'apply_patch', input, forSession: 'Edits to these files', itemId: params.itemId }
    }
    case 'item/permissions/requestApproval': {
      const permissions = withoutEmpty(Object(params.permissions))
      const resultOf = (choice: Choice): object => ({
        permissions: choice === 'decline' ? {} : permissions,
        scope: choice === 'acceptForSession' ? 'session' : 'turn',
      })
      const input = withoutEmpty({ ...permissions, description })
      return { tool: 'request_permissions', input, forSession: 'These permissions', stops: false, resultOf }
    }
    case 'mcpServer/elicitation/request': {
      const { codex_approval_kind: kind, tool_name: name, tool_params: input, persist } = Object(params._meta)
      if (kind !== 'mcp_tool_call' || !name) return undefined
      const resultOf = (choice: Choice): object => ({
        action: choice === 'decline' ? 'decline' : 'accept',
        content: null,
        _meta: choice === 'acceptForSession' ? { persist: 'session' } : null,
      })
      const forSession = [persist].flat().includes('session') ? 'Every use of this tool' : undefined
      return { tool: `mcp__${params.serverName}__${name}`, input: input ?? {}, forSession, stops: false, resultOf }
    }
  }
}

const withoutEmpty = (fields: Fields): Fields => Object.fromEntries(Object.entries(fields).filter(([, value]) => value))

/** The script that a system shell is given, as the terminal shows it. Any other command line stays whole. */
export function withoutShell(line: string): string {
  const word = /^(?:\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/(?:ba|z)?sh -l?c (.+)$/s.exec(line)?.[1] ?? ''
  const pieces = [...word.matchAll(/'([^']*)'|"((?:[^"\\$`]|\\.)*)"|([\w@%+:,./-]+)/gsy)]
  if (!word || pieces.map(([whole]) => whole).join('') !== word) return line
  return pieces.map(([, single, double, bare]) => single ?? bare ?? double?.replace(/\\(["\\$`])/g, '$1')).join('')
}

/** The request names only its item. Until that has completed, Codex gives it only to a client that joins the thread. */
async function patchOf(daemon: Daemon, { threadId, itemId }: Fields): Promise<string> {
  const page = { threadId, excludeTurns: true, initialTurnsPage: { limit: 1, itemsView: 'full' } }
  const [turn] = Object((await daemon.call('thread/resume', page)).initialTurnsPage).data
  const { changes } = turn.items.findLast(({ id }: Fields) => id === itemId)
  return listOf(changes).map(changeInPatch).join('\n')
}

/** For a file that is added or deleted, `diff` is its bare content. */
function changeInPatch(change: unknown): string {
  const { path, kind, diff } = Object(change)
  const text = String(diff).replace(/\n$/, '')
  if (kind.type === 'add') return `*** Add File: ${path}\n${text.replace(/^/gm, '+')}`
  if (kind.type === 'delete') return `*** Delete File: ${path}\n${text.replace(/^/gm, '-')}`
  return `*** Update File: ${path}\n${kind.move_path ? `*** Move to: ${kind.move_path}\n` : ''}${text}`
}

/** Asks beside the terminal's dialog. With no `approval`, it only tells that the dialog waits. */
export async function answerApproval(
  hook: Hook,
  daemon: Daemon,
  { params }: Message,
  approval: Approval | undefined,
): Promise<void> {
  if (!approval) {
    const label = textOf(params.reason) ?? textOf(params.message) ?? 'Codex asks for approval.'
    return void (await steering.prompted(hook, async () => {}, label))
  }
  const { tool, input, forSession, stops, itemId, resultOf } = approval
  const { threadId } = params
  const grant = forSession ? { updates: [], shown: forSession } : undefined
  const { prompt, decide } = permissionPrompt({ tool, input, grant }, { echoesPlan: false, stops })

  /** A decision has no place for words, so they join the thread as the user's own. Only the main agent's takes them. */
  function giveReason(reason: string): Promise<unknown> {
    const { session, agent, agentName = 'a subagent' } = hook.event
    const text = agent ? `On denying ${tool} to ${agentName}: ${reason}` : reason
    const items = [{ type: 'message', role: 'user', content: [{ type: 'input_text', text }] }]
    // A denial must hold even if its reason cannot be given.
    return daemon.call('thread/inject_items', { threadId: session, items }).catch(() => {})
  }

  /** The daemon does not say whose answer it took, so the item's status must agree with this one. */
  async function give(choice: Choice): Promise<void> {
    const refuses = choice === 'decline' || choice === 'cancel'
    const isItem = ({ method, params }: Message): boolean =>
      method === 'item/completed' && params.threadId === threadId && Object(params.item).id === itemId
    const completed = itemId && daemon.next(isItem, refuses ? undefined : refusalMs).catch(() => undefined)
    await hook.output(resultOf(choice))
    const isRefused = Object(await completed).params?.item.status === 'declined'
    if (itemId && isRefused !== refuses) throw new Error("Codex took the terminal's answer.")
  }

  async function output(given: object): Promise<void> {
    // It is what `decide` gave.
    const decision = given as Decision
    if (decision.behavior === 'allow') return give(decision.updatedPermissions ? 'acceptForSession' : 'accept')
    hook.interrupted.throwIfAborted()
    if (!decision.interrupt) return giveReason(decision.message).then(() => give('decline'))
    // The end of a turn drops the words that wait for its next request.
    const hasEnded = ({ method, params }: Message): boolean =>
      method === 'thread/status/changed' && params.threadId === threadId && Object(params.status).type !== 'active'
    const ended = daemon.next(hasEnded).catch(() => {})
    await give('cancel')
    await ended
    await giveReason(decision.message)
  }

  const event = { ...hook.event, tool, input }
  await steering.prompted({ ...hook, event, output }, (held) => askOwner(held, prompt, decide))
}

/** The hook takes only a plain allow or deny. So it offers no rule for the session, and "Deny and stop" sets our brake. */
export async function answerInHook(hook: Hook): Promise<void> {
  const { tool, input } = hook.event
  if (!tool || (await isFollowed(hook))) return
  const { prompt, decide } = permissionPrompt({ tool, input }, { echoesPlan: false, stops: true })

  function outputOf(decision: Decision): object {
    if (decision.behavior === 'allow') return permissionOutput(decision)
    if (decision.interrupt) hook.conversation.store.apply({ type: 'stopped' })
    return permissionOutput({ behavior: 'deny', message: decision.message })
  }

  const decided = await holdPrompt(hook, (held) => askOwner(held, prompt, (reply) => outputOf(decide(reply))))
  if (!decided && steering.isStopped(hook))
    await hook.output(permissionOutput({ behavior: 'deny', message: steering.words.stopped }))
}
