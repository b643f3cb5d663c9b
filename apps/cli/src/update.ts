import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { describeCause } from '@beckon/client'
import { installCommand, installedScript } from '@beckon/client/install'
import { version } from '@beckon/contract/version'
import { lastingProgram, type Program, shellCommand } from './clients/program.ts'
import { type Connection, connect, createTransport, type Environment } from './connection/index.ts'
import { exitCodes } from './exit-codes.ts'
import { type Context, shortPath } from './terminal.ts'

const downloadMs = 120_000

/** Fetches the relay's own `beckon` into ~/.beckon/agent, and has that one point the clients at itself. */
export async function update({ environment, terminal }: Context, running: Program): Promise<number> {
  const connection = await connect(environment)
  const relay = await connection.client.call('GET /relay', {})
  const script = installedScript(environment.home)
  const draft = mkdtempSync(join(tmpdir(), 'beckon-update-'))
  try {
    installCommand(await fetchPackage(environment, connection, draft), environment.home)
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
  terminal.print(
    `Version ${relay.version} is in ${shortPath(environment, dirname(script))}. This command was ${version}.\n`,
    'green',
  )

  const fetched = { node: lastingProgram(environment, running).node, script }
  // So that the app stops showing this machine as behind.
  spawnSync(fetched.node, [fetched.script, 'remote'], { stdio: 'ignore' })
  const { status } = spawnSync(fetched.node, [fetched.script, 'setup'], { stdio: 'inherit' })
  spawnSync(fetched.node, [fetched.script, 'launcher', 'restart'], { stdio: 'inherit' })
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
    const { status } = spawnSync(process.execPath, [join(unpacked, 'beckon.js'), '--version'])
    if (status !== 0) throw new Error(`it does not start with Node ${process.versions.node}`)
    return unpacked
  } catch (error) {
    throw new Error(`${address} could not be installed (${describeCause(error)}). Nothing was changed.`)
  }
}
