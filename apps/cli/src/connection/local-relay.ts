import { spawn } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Client, describeCause, isRefusal, type Transport } from '@beckon/client'
import { desktopSession, openBrowser } from '@beckon/client/browser'
import { beckonDirectory, type Environment } from './environment.ts'

/** The relay that `beckon-relay up` keeps running on this machine, as that command recorded it. */
type KeptRelay = { url: string; node: string; script: string; session?: Record<string, string> }

const wakeEveryMs = 3_000
/** A new tab needs a moment before it counts as an open app. */
const openEveryMs = 5_000

export const isLoopback = (url: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname)

export function keptRelay(environment: Environment, url: string): KeptRelay | undefined {
  try {
    const bytes = readFileSync(join(beckonDirectory(environment), 'relay.json'))
    const record: KeptRelay = JSON.parse(new TextDecoder().decode(bytes))
    const usable = typeof record.node === 'string' && typeof record.script === 'string'
    return usable && record.url === url.replace('//localhost:', '//127.0.0.1:') ? record : undefined
  } catch {
    return undefined
  }
}

/** Starts the kept relay when it refuses a connection. Such a request never arrived, so it is safe to send again. */
export function wakingTransport(environment: Environment, url: string, transport: Transport): Transport {
  return async (target, request) => {
    try {
      return await transport(target, request)
    } catch (error) {
      const relay = isRefusal(error) && keptRelay(environment, url)
      if (!relay || !takeTurn(environment, 'relay.woken', wakeEveryMs)) throw error
      await wake(relay, request.signal)
      return transport(target, request)
    }
  }
}

/** The relay's own command takes a lock, so only one relay starts however many ask. It also outlives this process. */
function wake({ node, script }: KeptRelay, signal: AbortSignal): Promise<unknown> {
  const options = { detached: true, stdio: 'ignore', windowsHide: true } as const
  const child = spawn(existsSync(node) ? node : process.execPath, [script, 'wake'], options)
  child.unref()
  return new Promise((resolve) => {
    child.on('exit', resolve).on('error', resolve)
    signal.addEventListener('abort', resolve)
  })
}

/** Opens a question in this machine's browser, if the relay says that nothing else would show it. It never fails. */
export async function openIfUnnoticed(environment: Environment, client: Client, id: string): Promise<void> {
  const { variables } = environment
  if (!isLoopback(client.url) || variables.SSH_CONNECTION) return
  const session = desktopSession(variables) ?? desktopSession(keptRelay(environment, client.url)?.session ?? {})
  if (!session) return
  try {
    const { openHere } = await client.call('GET /questions/:id/reach', { params: { id } }, { timeoutSeconds: 3 })
    if (!openHere || !takeTurn(environment, 'browser.opened', openEveryMs)) return
    await openBrowser(session, `${client.url}/q/${id}`)
  } catch (error) {
    console.error(`beckon: the question was not opened in the browser: ${describeCause(error)}`)
  }
}

/** False if any process of this user took the same turn a moment ago. */
function takeTurn(environment: Environment, name: string, everyMs: number): boolean {
  const file = join(beckonDirectory(environment), name)
  try {
    if (Math.abs(Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < everyMs) return false
    mkdirSync(beckonDirectory(environment), { recursive: true, mode: 0o700 })
    writeFileSync(file, `${process.pid}\n`)
  } catch {
    // With nowhere to write, doing it too often is better than never.
  }
  return true
}
