import { existsSync } from 'node:fs'
import { peekDocument } from '../config-files/index.ts'
import type { Environment } from '../connection/index.ts'
import { claudeCode } from './claude-code/config.ts'
import { entryName, type McpClient } from './client.ts'
import { codex } from './codex/config.ts'
import { copilot } from './copilot/config.ts'
import { cursor } from './cursor/config.ts'
import { editorClients, printedClients } from './entry-only.ts'
import { gemini } from './gemini/config.ts'
import { opencode } from './opencode/config.ts'
import { findOnPath } from './program.ts'

export function knownClients(environment: Environment): McpClient[] {
  return [claudeCode, codex, gemini, opencode, copilot, cursor, editorClients, printedClients].flatMap((describe) =>
    describe(environment),
  )
}

export function installedClients(environment: Environment): McpClient[] {
  return knownClients(environment).filter(
    ({ installedAt = [], program }) =>
      installedAt.some(existsSync) || (program && findOnPath(environment, program).length > 0),
  )
}

/** By its name, its title or its program, in any case and with any punctuation. */
export function clientNamed(environment: Environment, given: string): McpClient | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '')
  return knownClients(environment).find(({ name, title, program = name }) =>
    [name, title, program].map(plain).includes(plain(given)),
  )
}

export function hasEntry({ serversKey }: McpClient, file: string | undefined): boolean {
  return file !== undefined && peekDocument(file, (document) => document.get([serversKey, entryName]) !== undefined)
}
