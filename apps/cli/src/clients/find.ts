import { existsSync } from 'node:fs'
import { delimiter, isAbsolute, join, sep } from 'node:path'
import { peekDocument } from '../config-files/index.ts'
import type { Environment } from '../connection/index.ts'
import { knownClients } from './catalogue.ts'
import { entryName, type McpClient } from './client.ts'

export function installedClients(environment: Environment): McpClient[] {
  return knownClients(environment).filter(
    ({ traces = [], program }) => traces.some(existsSync) || (program && findOnPath(environment, program).length > 0),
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

export function findOnPath({ variables, platform }: Environment, program: string): string[] {
  const names = platform === 'win32' ? [`${program}.exe`, `${program}.cmd`] : [program]
  const folders = (variables.PATH ?? '').split(delimiter).filter(isAbsolute)
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).filter(existsSync)
}

export function shortPath({ home }: Environment, path: string): string {
  return path.startsWith(home + sep) ? `~${path.slice(home.length)}` : path
}
