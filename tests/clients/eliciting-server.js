// An MCP server whose one tool asks for a form, and returns what it got. The SDK checks that against the schema.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'

const properties = {
  region: { type: 'string', title: 'Region', enum: ['eu', 'us'] },
  replicas: { type: 'integer', minimum: 1 },
  canary: { type: 'boolean' },
}
const server = new McpServer({ name: 'deployer', version: '1.0.0' })
server.registerTool('deploy', { description: 'Deploy the shop' }, async () => {
  const requestedSchema = { type: 'object', properties, required: ['region'] }
  const { action, content = {} } = await server.server.elicitInput({ message: 'Where to?', requestedSchema })
  return { content: [{ type: 'text', text: `${action}: ${new URLSearchParams(content)}`.replaceAll('&', ' ') }] }
})
await server.connect(new StdioServerTransport())
