// This list is apart from index.ts so that a hook, which starts at every step, does not load the config parsers.
import type { Adapter } from '../hook/event.ts'
import { claudeCodeAdapter } from './claude-code/adapter.ts'
import { codexAdapter } from './codex/adapter.ts'
import { copilotAdapter } from './copilot/adapter.ts'
import { cursorAdapter } from './cursor/adapter.ts'
import { geminiAdapter } from './gemini/adapter.ts'
import { opencodeAdapter } from './opencode/adapter.ts'

/** By the client's name in `beckon setup` and `beckon hook`. */
export const adapters = new Map<string, Adapter>([
  ['claude-code', claudeCodeAdapter],
  ['codex', codexAdapter],
  ['gemini', geminiAdapter],
  ['opencode', opencodeAdapter],
  ['copilot', copilotAdapter],
  ['cursor', cursorAdapter],
])
