import { describeCause } from '@beckon/client'
import { version } from '@beckon/contract/version'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import type { ShimStart } from '../clients/client.ts'
import type { Environment } from '../connection/index.ts'

const timeout = { timeout: 30_000 }

/** Starts an entry as a client would, with few variables but its own, and gives the names of its tools. */
export async function listTools(
  { home, directory }: Environment,
  { command, args, env }: ShimStart,
): Promise<string[]> {
  const options = { command, args, env: { HOME: home, ...env }, cwd: directory }
  const transport = new StdioClientTransport({ ...options, stderr: 'pipe' })
  let stderr = ''
  transport.stderr?.on('data', (chunk) => {
    stderr = (stderr + chunk).slice(0, 10_000)
  })
  const client = new Client({ name: 'beckon-doctor', version })
  try {
    await client.connect(transport, timeout)
    return (await client.listTools({}, timeout)).tools.map(({ name }) => name)
  } catch (error) {
    throw new Error(/^\w*Error\b.*/m.exec(stderr)?.[0] ?? (stderr.trim().split('\n')[0] || describeCause(error)))
  } finally {
    await client.close()
  }
}
