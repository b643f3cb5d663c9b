import './summaries.css'
import type { RunContext } from '@beckon/contract'
import { Folder, GitBranch, Monitor } from 'lucide'
import type { VNode } from 'preact'
import { useApp, useAttachmentUrl } from '../../app/index.ts'
import { Icon, revealed } from '../../ui/index.ts'

/** By the name that a client gives in MCP's handshake, or to its hooks. */
const clientNames = new Map([
  ['claude-code', 'Claude Code'],
  ['claude-ai', 'Claude'],
  ['codex', 'Codex'],
  ['codex-mcp-client', 'Codex'],
  ['gemini', 'Gemini CLI'],
  ['gemini-cli-mcp-client', 'Gemini CLI'],
  ['copilot', 'Copilot CLI'],
  ['copilot-cli', 'Copilot CLI'],
  ['cursor', 'Cursor'],
  ['cursor-vscode', 'Cursor'],
  ['Visual Studio Code', 'VS Code'],
  ['@cline/core', 'Cline'],
])

export const clientName = (given = ''): string => clientNames.get(given) ?? given

type Shown = RunContext | null

/** For a list of runs, tells of each whether only its host sets it apart from another. */
export function needsHostAmong(runs: Shown[]): (run: Shown) => boolean {
  const look = (run: Shown): string => [run?.project, run?.branch, clientName(run?.client)].join('\n')
  const hosts = new Map(runs.map((run) => [look(run), run?.host]))
  const alike = new Set(runs.filter((run) => hosts.get(look(run)) !== run?.host).map(look))
  return (run) => alike.has(look(run))
}

/** Project, branch and client on one line. `fallback` stands in for a missing project. */
export function RunLine({ run, fallback, withHost }: { run: Shown; fallback: string; withHost?: boolean }): VNode {
  return (
    <span class="run-line">
      {run?.icon && <AgentIcon id={run.icon} />}
      <strong class="truncate">{run?.project || fallback}</strong>
      {withHost && run?.host && (
        <span class="truncate">
          <Icon icon={Monitor} size={12} /> {run.host}
        </span>
      )}
      {run?.branch && (
        <span class="truncate">
          <Icon icon={GitBranch} size={12} /> {run.branch}
        </span>
      )}
      {run?.client && <span class="truncate">{clientName(run.client)}</span>}
    </span>
  )
}

/** The machine and the directory, whole, since they decide what a command will touch. */
export function HostAndDirectory({ run: { host, directory } }: { run: RunContext }): VNode {
  return (
    <p class="place">
      {host && (
        <span>
          <Icon icon={Monitor} size={12} /> <bdi>{revealed(host)}</bdi>
        </span>
      )}
      {directory && (
        <span>
          <Icon icon={Folder} size={12} /> <bdo dir="ltr">{revealed(directory)}</bdo>
        </span>
      )}
    </p>
  )
}

/** The list that a question or a report was opened from, unless it stands beside it. */
export function useBackHref(): string | undefined {
  const { router, wide } = useApp()
  const filters = new URLSearchParams(router.address.value.query)
  if (filters.get('from') !== 'history') return wide.value ? undefined : '/'
  filters.delete('from')
  return `/history?${filters}`.replace(/\?$/, '')
}

function AgentIcon({ id }: { id: string }): VNode {
  return <img src={useAttachmentUrl(id)} width={16} height={16} alt="" loading="lazy" />
}
