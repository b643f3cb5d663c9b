import { readFileSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { runCli, startCli, temporaryHome, variablesFor } from '../support/cli.ts'
import { png } from '../support/images.ts'
import { openQuestion, startShim } from '../support/mcp.ts'
import { listenForTest, startHttpProxy } from '../support/proxies.ts'
import { launchRelay, relayProgram, runProgram } from '../support/relay-process.ts'

const relay = await launchRelay()
const ada = await relay.addUser('ada')
afterAll(() => relay.remove())

test('a login with --header takes every command, the shim and a hook past a proxy, and the header goes nowhere else', async () => {
  const gate = await startHttpProxy({
    to: relay.port,
    refuse: ({ headers }) => (headers['x-secret'] === 'hunter2' ? undefined : 403),
  })
  const forward = await startHttpProxy({ refuse: () => 502 })
  const imageHeaders = []
  const images = createServer(({ headers }, response) => {
    imageHeaders.push(headers)
    response.writeHead(200, { 'content-type': 'image/png' }).end(png())
  })
  const image = `http://127.0.0.1:${await listenForTest(images)}/a.png`
  const env = { HOME: temporaryHome(), HTTP_PROXY: forward.url, https_proxy: 'socks5h://127.0.0.1:9' }

  expect(await runCli(['login', gate.url], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--header'),
  })
  gate.seen.length = 0
  const login = startCli(['login', gate.url, '--header', 'X-Id: ada', '--header', 'X-Secret: hunter2'], { env })
  const code = await vi.waitUntil(() => /^ {4}(\S+)$/m.exec(login.output.stdout)?.[1], { timeout: 60_000 })
  await ada.post('/device/approve', { code })
  const results = [await login.done]
  const file = join(env.HOME, '.beckon/login.json')
  expect(statSync(file).mode & 0o777).toBe(0o600)
  expect(JSON.parse(readFileSync(file, 'utf8')).headers).toEqual({ 'x-id': 'ada', 'x-secret': 'hunter2' })

  const agent = await startShim({ env })
  onTestFinished(agent.close)
  const asked = agent.ask({ message: 'Ship it?', message_images: [image] })
  await ada.post(`/questions/${(await openQuestion(ada, 'Ship it?')).id}/answer`, { text: 'Go ahead' })
  expect((await asked).text).toContain('Go ahead')
  await agent.close()

  const beforeHook = gate.seen.length
  const input = JSON.stringify({
    hook_event_name: 'PermissionRequest',
    session_id: 's',
    tool_name: 'Bash',
    tool_input: {},
  })
  results.push(await runCli(['hook', 'claude-code'], { env: { ...env, CLAUDE_CODE_SESSION_ID: 's' }, input }))
  expect(gate.seen.length).toBeGreaterThan(beforeHook)
  for (const command of ['doctor', 'logout']) results.push(await runCli([command], { env }))

  expect(results.map(({ status }) => status)).toEqual([0, 0, 0, 0])
  expect(gate.seen.filter(({ headers }) => headers['x-id'] !== 'ada')).toEqual([])
  expect(forward.seen).toEqual([])
  expect(imageHeaders).toHaveLength(1)
  expect(JSON.stringify([results, imageHeaders])).not.toContain('hunter2')
})

test('BECKON_HEADERS is sent to the relay, and not where it redirects', async () => {
  const elsewhere = await startHttpProxy({ to: relay.port })
  const sent = []
  const gate = createServer(({ headers }, response) => {
    sent.push(headers['x-secret'])
    response.writeHead(307, { location: elsewhere.url }).end()
  })
  const BECKON_URL = `http://127.0.0.1:${await listenForTest(gate)}`
  const env = { ...variablesFor(relay, ada), BECKON_URL, BECKON_HEADERS: 'X-Secret: hunter2' }
  expect((await runCli(['doctor'], { env })).stdout).toContain(`redirects to ${elsewhere.url}`)
  expect([sent, elsewhere.seen]).toEqual([['hunter2'], []])
})

test('a channel is reached through outbound_proxy, whose password is never shown', async () => {
  const hook = await listenForTest(createServer((_request, response) => response.end()))
  const proxy = await startHttpProxy({ to: hook })
  const env = {
    BECKON_OUTBOUND_PROXY: proxy.url.replace('//', '//ada:hunter2@'),
    BECKON_OUTBOUND_ALLOW: 'hook.invalid',
  }
  const proxied = await launchRelay({ env })
  onTestFinished(() => proxied.remove())
  const lin = await proxied.addUser('lin')
  const { id } = (await lin.post('/channels', { kind: 'webhook', url: 'http://hook.invalid/a' })).body
  expect((await lin.post(`/channels/${id}/test`)).body.state).toBe('working')
  expect(proxy.seen).toMatchObject([{ target: 'http://hook.invalid/a' }])
  expect(proxied.output + (await proxied.command(['config'])).stdout).not.toContain('hunter2')
})

test('both programs give each address of a host two seconds', async () => {
  const preload = `
    import net from 'node:net'
    process.on('exit', () => console.error(net.getDefaultAutoSelectFamilyAttemptTimeout()))`
  const env = { ...variablesFor(relay, ada), NODE_OPTIONS: `--import=data:text/javascript;base64,${btoa(preload)}` }
  const results = await Promise.all([runCli(['remote'], { env }), runProgram(relayProgram, ['--version'], { env })])
  expect(results.map(({ stderr }) => stderr)).toEqual(['2000\n', '2000\n'])
})
