import { existsSync, statSync } from 'node:fs'
import { type Client, RequestError } from '@beckon/client'
import { version } from '@beckon/contract/version'
import type { Finding } from '../clients/client.ts'
import {
  type Connection,
  clientFor,
  defaultLoginFile,
  type Environment,
  findLogin,
  keptRelay,
  readLogin,
} from '../connection/index.ts'
import { shortPath } from '../terminal.ts'

const timeout = { timeoutSeconds: 8 }

/** The relay, the token and the channels. Each needs the one before, so the first failure ends it. */
export async function* checkRelay(environment: Environment): AsyncGenerator<Finding> {
  let connection: Connection
  try {
    const login = await findLogin(environment)
    // Not `connect`, which would start a relay that has stopped, and so hide that it had.
    connection = { ...login, client: clientFor(environment, login) }
  } catch (error) {
    yield {
      level: 'fail',
      text: 'Login: there is none that can be used.',
      fix: error instanceof Error ? error.message : String(error),
    }
    return
  }
  const { client, url, source } = connection
  const { node, script } = keptRelay(environment, url) ?? {}
  for (const path of [node, script].filter((given) => given && !existsSync(given))) {
    const fix = 'Run `beckon-relay up` again, or `npm start` in the clone.'
    yield { level: 'fail', text: `Autostart: the relay needs ${path}, which is gone.`, fix }
  }
  try {
    const relay = await client.call('GET /relay', {}, timeout)
    yield { level: 'ok', text: `Relay: ${url}, version ${relay.version}` }
    if (relay.version !== version) {
      const fix = 'Run `beckon update`.'
      yield { level: 'warn', text: `Version: this command is ${version}, and the relay is ${relay.version}.`, fix }
    }
    const { user, tokenLabel, remoteMode } = await client.call('GET /agent', {}, timeout)
    yield { level: 'ok', text: `Token: "${tokenLabel}" of ${user}, from ${shortPath(environment, source)}` }
    yield* checkStorage(environment, connection)
    yield* checkHeaders(environment, connection)
    yield { level: 'ok', text: `Remote mode: ${remoteMode ? 'on' : 'off'}` }
    yield* checkChannels(client)
  } catch (error) {
    if (!(error instanceof RequestError)) throw error
    const fix = `Run \`beckon login ${url}\`${source === 'BECKON_TOKEN' ? ', and unset BECKON_TOKEN' : ''}.`
    yield error.status === 401
      ? { level: 'fail', text: 'Token: the relay does not accept it. It may be revoked or expired.', fix }
      : { level: 'fail', text: `Relay: ${url} is not working.`, fix: error.message }
  }
}

async function* checkStorage(environment: Environment, { source }: Connection): AsyncGenerator<Finding> {
  const file = defaultLoginFile(environment)
  if (source !== file && !(await readLogin(file).catch(() => undefined))) {
    const text = 'Token: it is only in a variable, which some clients hide from their servers.'
    yield { level: 'warn', text, fix: 'Run `beckon setup`, which stores it.' }
  } else if (environment.platform !== 'win32' && statSync(file).mode & 0o077) {
    yield { level: 'warn', text: 'Token: other users of this machine may read its file.', fix: `chmod 600 ${file}` }
  }
}

async function* checkHeaders(environment: Environment, { url, headers = {} }: Connection): AsyncGenerator<Finding> {
  const names = Object.keys(headers)
  if (names.length === 0) return
  const stored = await readLogin(defaultLoginFile(environment)).catch(() => undefined)
  const text = `Headers for a proxy: ${names.join(', ')}`
  if (names.every((name) => stored?.headers?.[name] === headers[name])) yield { level: 'ok', text }
  else {
    const fix = `Run \`beckon login ${url}\`, which stores them.`
    yield { level: 'warn', text: `${text}, from BECKON_HEADERS, which some clients hide from their servers.`, fix }
  }
}

async function* checkChannels(client: Client): AsyncGenerator<Finding> {
  const { items, paused } = await client.call('GET /agent/channels', {}, timeout)
  const settings = `${client.url}/settings/notifications`
  if (items.length === 0) {
    const text = 'Channels: none, so you will see a question only while the app is open.'
    yield { level: 'warn', text, fix: `Add one at ${settings}` }
  }
  if (paused) yield { level: 'warn', text: 'Channels: notifications are paused.', fix: `Resume them at ${settings}` }
  for (const { kind, label, state, problem } of items) {
    const text = `Channel: ${label} (${kind}) is ${state}`
    if (state === 'working') yield { level: 'ok', text }
    else if (state === 'untested') yield { level: 'warn', text: `${text}.`, fix: `Send a test from ${settings}` }
    else yield { level: 'fail', text: `${text}.`, fix: problem ?? `To see why, send a test from ${settings}` }
  }
}
