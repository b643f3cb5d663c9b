export { callTool } from './call-tool.ts'
export type { Host, Outcome, Vault } from './host.ts'
export { failure } from './result.ts'
export type { ToolRequest } from './server.ts'
