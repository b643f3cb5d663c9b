import type { Adapter } from '../hook/event.ts'
import { claudeCode } from './claude-code/adapter.ts'
import { codex } from './codex/adapter.ts'
import { gemini } from './gemini/adapter.ts'
import { opencode } from './opencode/adapter.ts'

/** By the client's name in `beckon setup` and `beckon hook`. */
export const adapters = new Map<string, Adapter>([
  ['claude-code', claudeCode],
  ['codex', codex],
  ['gemini', gemini],
  ['opencode', opencode],
])
