import { peekDocument } from '../config-files/index.ts'
import type { McpClient } from './client.ts'
import { hasHooks } from './hook-config.ts'
import { findPlugin } from './opencode/config.ts'

/** Whether the client has our hooks, or the plugin that stands for them. */
export function isHooked({ hooks = {}, config, pluginPackages }: McpClient): boolean {
  return pluginPackages
    ? Object.values(config).some((file) => peekDocument(file, (document) => findPlugin(document) !== undefined))
    : Object.values(hooks).some((file) => peekDocument(file, hasHooks))
}
