import type { Client, RequestError, RunLink } from '@beckon/client'
import type { PublicKey, Question, RunReport } from '@beckon/contract'
import type { CallToolResult } from '@modelcontextprotocol/server'
import type { FileReader, PostAfterExit } from './attachments.ts'
import type { ImageReader } from './images.ts'

/** What the tools need from the program that serves them: the shim, or the relay's `/mcp`. */
export type Host = {
  client: Client
  run: RunReport
  link: RunLink
  /** The calls that were cancelled while their question was being stored. The run's calls share this set. */
  cancelled: Set<Promise<unknown>>
  /** Notes are for the main agent, so a subagent's call gets none. */
  isSubagent?: boolean
  /** Whether hooks will report the end of this turn, so that the model need not ask before it finishes. */
  isReported?(): boolean
  readImage: ImageReader
  /** Without it, `files` and `diff` are refused. */
  readFiles?: FileReader
  postAfterExit?: PostAfterExit
  /** Saves part of an answer on the agent's machine and gives its path. Without it, everything is returned inline. */
  saveFile?: (name: string, content: Uint8Array | string) => Promise<string>
  /** Without it, a call that asks for a secret is refused. */
  vault?: Vault
  /** Follows the relay's refusal of the token, to say where the token came from. */
  tokenHint?: string
  /** Replaces the safe budget for the client. */
  waitSeconds?: number
  /** When a new question expires. */
  lifeSeconds?: number
  /** Hears of each failure, and of how long a new question has been held up. If it throws, the call fails with that. */
  onOutage?: (error: RequestError, ms: number) => void
  /** Hears of each question that a call has asked and will wait for. */
  onAsked?: (question: Question) => void
  /** Aborts when waiting calls should check in now, because the program is about to stop. */
  stopping?: AbortSignal
}

/** The keys and secrets on the agent's machine. The tools never hold a secret's value. */
export type Vault = {
  /** Makes a key pair, and keeps its private half. */
  createKey(): Promise<PublicKey>
  /** Opens the value of a field into a file, and gives the path. If it cannot, its error says why. */
  save(question: Question, index: number): Promise<string>
  /** The question's answer has reached the agent, so its key is no longer needed. */
  forget(questionId: string): void
}

export type Outcome = {
  result: CallToolResult
  /** Call it once, with whether the result was written to a call that was not cancelled. */
  settle(written: boolean): void
}
