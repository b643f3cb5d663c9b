import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describeCause } from '@beckon/client'
import { version } from '@beckon/contract/version'
import { lastingProgram, type Program, shellCommand, shortPath } from './clients/index.ts'
import { beckonDirectory, type Connection, connect, createTransport, type Environment } from './connection/index.ts'
import { exitCodes } from './exit-codes.ts'
import type { Context } from './terminal/index.ts'

const entry = 'beckon.js'
const downloadMs = 120_000

/** Fetches the relay's own `beckon` into ~/.beckon/agent, and has that one point the clients at itself. */
export async function update({ environment, terminal }: Context, running: Program): Promise<number> {
  const connection = await connect(environment)
  const relay = await connection.client.call('GET /relay', {})
  const folder = join(beckonDirectory(environment), 'agent')
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const draft = mkdtempSync(`${folder}-`)
  try {
    const unpacked = await fetchPackage(environment, connection, draft)
    // The entry comes last, and an older version's files stay, because a shim that is running may yet load one.
    for (const name of [...readdirSync(unpacked).filter((other) => other !== entry), entry]) {
      renameSync(join(unpacked, name), join(folder, name))
    }
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
  terminal.print(
    `Version ${relay.version} is in ${shortPath(environment, folder)}. This command was ${version}.\n`,
    'green',
  )

  const fetched = { node: lastingProgram(environment, running).node, script: join(folder, entry) }
  // So that the app stops showing this machine as behind.
  spawnSync(fetched.node, [fetched.script, 'remote'], { stdio: 'ignore' })
  const { status } = spawnSync(fetched.node, [fetched.script, 'setup'], { stdio: 'inherit' })
  terminal.print('An agent that is running keeps its version until you restart it.')
  if (running.script !== fetched.script) {
    const command = shellCommand(environment, fetched)
    terminal.print(`The copy that you ran is unchanged. Install it again, or use this one: ${command}`, 'yellow')
  }
  return status ?? exitCodes.failed
}

/** Gives the folder of a copy that has been seen to start. */
async function fetchPackage(
  environment: Environment,
  { url, headers = {} }: Connection,
  draft: string,
): Promise<string> {
  const address = `${url}/beckon.tgz`
  try {
    const request = { method: 'GET', headers, redirect: 'manual', signal: AbortSignal.timeout(downloadMs) } as const
    const response = await createTransport(environment)(address, request)
    if (!response.ok) throw new Error(`HTTP ${response.status}`)
    const file = join(draft, 'beckon.tgz')
    writeFileSync(file, new Uint8Array(await response.arrayBuffer()))
    const { extract } = await import('tar/extract')
    await extract({ file, cwd: draft, strict: true, preserveOwner: false })
    const unpacked = join(draft, 'package')
    const { status } = spawnSync(process.execPath, [join(unpacked, entry), '--version'])
    if (status !== 0) throw new Error(`it does not start with Node ${process.versions.node}`)
    return unpacked
  } catch (error) {
    throw new Error(`${address} could not be installed (${describeCause(error)}). Nothing was changed.`)
  }
}
