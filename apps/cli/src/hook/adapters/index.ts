import type { Adapter } from '../event.ts'
import { claudeCode } from './claude-code.ts'
import { codex } from './codex.ts'
import { gemini } from './gemini.ts'
import { opencode } from './opencode.ts'

/** By the client's name in `beckon setup` and `beckon hook`. */
export const adapters = new Map<string, Adapter>([
  ['claude-code', claudeCode],
  ['codex', codex],
  ['gemini', gemini],
  ['opencode', opencode],
])
