import { peekDocument } from '../config-files/index.ts'
import type { Environment } from '../connection/index.ts'
import { knownClients } from './catalogue.ts'
import type { McpClient } from './client.ts'
import { hasHooks, lacksHooks } from './hook-config.ts'
import { findPlugin } from './opencode-plugin.ts'

/** Whether the client has our hooks, or the plugin that stands for them. */
export function isHooked({ hooks = {}, config, pluginPackages }: McpClient): boolean {
  return pluginPackages
    ? Object.values(config).some((file) => peekDocument(file, (document) => findPlugin(document) !== undefined))
    : Object.values(hooks).some((file) => peekDocument(file, hasHooks))
}

/** Whether the client has only the hooks of an earlier release, which cannot hold a tool. */
export function hasOnlyFirstHooks(environment: Environment, clientName: string): boolean {
  const { hooks = {} } = knownClients(environment).find(({ name }) => name === clientName) ?? {}
  const files = Object.values(hooks).filter((file) => peekDocument(file, hasHooks))
  return (
    files.length > 0 &&
    files.every((file) => peekDocument(file, (document) => lacksHooks(document, clientName, 'PreToolUse')))
  )
}
