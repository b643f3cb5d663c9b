import type { Client, RequestError, WaitOptions } from '@beckon/client'
import type { AgentSettings, AskedQuestion, Question, RunReport } from '@beckon/contract'
import type { CallToolResult } from '@modelcontextprotocol/server'
import type { FileReader } from './attachments.ts'
import type { ImageReader } from './images.ts'
import type { Ledger } from './ledger.ts'
import type { Vault } from './secrets.ts'

/** What the tools need from the program that serves them: the shim, or the relay's `/mcp`. */
export type Host = {
  client: Client
  run: RunReport
  /** One for each run, shared by its calls. */
  ledger: Ledger
  readImage: ImageReader
  /** Without it, `files` and `diff` are refused. */
  readFiles?: FileReader
  /** Saves part of an answer on the agent's machine and gives its path. Without it, everything is returned inline. */
  saveFile?: (name: string, content: Uint8Array | string) => Promise<string>
  /** Without it, a call that asks for a secret is refused. */
  vault?: Vault
  /** Replaces the question's own poll, for a run that holds a request already. */
  wait?(question: AskedQuestion, options: WaitOptions & { signal: AbortSignal }): Promise<Question>
  /** Replaces the safe budget for the client. */
  waitSeconds?: number
  /** When a new question expires. */
  lifeSeconds?: number
  /** Hears of each failure, and of how long a new question has been held up. If it throws, the call fails with that. */
  onOutage?: (error: RequestError, ms: number) => void
  /** Hears of each question that a call has asked and will wait for. */
  onAsked?: (question: AskedQuestion) => void
  /** Those that came with the last question. A relay that sent them will again, so a call need not ask for them first. */
  settings?: AgentSettings
  /** Aborts when waiting calls should check in now, because the program is about to stop. */
  stopping?: AbortSignal
}

export type Outcome = {
  result: CallToolResult
  /** Call it once, with whether the result was written to a call that was not cancelled. */
  settle(written: boolean): void
}
