import { peekDocument } from '../config-files/index.ts'
import type { Environment } from '../connection/index.ts'
import { knownClients } from './catalogue.ts'
import { hasHooks, lacksHooks } from './hook-config.ts'

/** Whether the client has only the hooks of an earlier release, which cannot hold a tool. */
export function hasOnlyFirstHooks(environment: Environment, clientName: string): boolean {
  const { hooks = {} } = knownClients(environment).find(({ name }) => name === clientName) ?? {}
  const files = Object.values(hooks).filter((file) => peekDocument(file, hasHooks))
  return (
    files.length > 0 &&
    files.every((file) => peekDocument(file, (document) => lacksHooks(document, clientName, 'PreToolUse')))
  )
}
