// This list is apart from index.ts so that the idle launcher loads no client's code.
import type { Environment } from '../connection/index.ts'
import type { ClientLauncher } from './launch.ts'
import { findCommand } from './program.ts'

/** By the client's name in `beckon setup`. */
export const launchers = new Map<string, { program: string; load(): Promise<ClientLauncher> }>([
  [
    'claude-code',
    { program: 'claude', load: async () => (await import('./claude-code/launch.ts')).claudeCodeLauncher },
  ],
  ['codex', { program: 'codex', load: async () => (await import('./codex/launch.ts')).codexLauncher }],
  ['opencode', { program: 'opencode', load: async () => (await import('./opencode/launch.ts')).opencodeLauncher }],
])

export const launchableClients = (environment: Environment): string[] =>
  [...launchers]
    .filter(([, { program }]) => findCommand(environment, program))
    .map(([name]) => name)
    // On Windows, Node cannot reach the socket of Codex's daemon.
    .filter((name) => name !== 'codex' || environment.platform !== 'win32')
