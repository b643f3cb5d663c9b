// This list is apart from index.ts so that the idle launcher loads no client's code.
import type { Environment } from '../connection/index.ts'
import type { ClientLauncher } from './launch.ts'
import { findCommand } from './program.ts'

type Launchable = { program: string; notOn?: Environment['platform']; load(): Promise<ClientLauncher> }

/** By the client's name in `beckon setup`. */
export const launchers = new Map<string, Launchable>([
  [
    'claude-code',
    { program: 'claude', load: async () => (await import('./claude-code/launch.ts')).claudeCodeLauncher },
  ],
  // On Windows, Node cannot reach the socket of Codex's daemon.
  ['codex', { program: 'codex', notOn: 'win32', load: async () => (await import('./codex/launch.ts')).codexLauncher }],
  ['opencode', { program: 'opencode', load: async () => (await import('./opencode/launch.ts')).opencodeLauncher }],
])

export const launchableClients = (environment: Environment): string[] =>
  [...launchers]
    .filter(([, { program, notOn }]) => notOn !== environment.platform && findCommand(environment, program))
    .map(([name]) => name)
