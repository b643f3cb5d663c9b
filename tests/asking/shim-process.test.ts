import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { useScene } from '../support/mcp-scene.ts'
import { cliProgram, runProgram } from '../support/relay-process.ts'

const scene = useScene()
const unconnected = { url: undefined, token: undefined }

test('only a model whose client has no hooks is told to ask before it finishes', async () => {
  const told = async (env) => {
    const { client } = await scene.shim({ ...unconnected, env })
    const texts = [client.getInstructions(), JSON.stringify(await client.listTools())]
    return texts.map((text) => /before you finish|ending your turn/.test(text))
  }
  expect([await told({}), await told({ BECKON_HOOKS: '1' })]).toEqual([
    [true, true],
    [false, false],
  ])
})

test.each([1, 2])('with no relay or token, SDK %i gets flat tools, and a call says what to do', async (sdk) => {
  const shim = await scene.shim({ ...unconnected, sdk })
  const listed = await shim.client.listTools()

  expect(listed.tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties).sort()])).toEqual([
    [
      'interactive_feedback',
      [
        'diff',
        'files',
        'message',
        'message_images',
        'multiple',
        'predefined_options',
        'questions',
        'resume',
        'title',
        'to',
      ],
    ],
    ['notify_user', ['diff', 'files', 'message', 'message_images', 'title']],
  ])
  expect(listed.tools[0].inputSchema.properties.questions.items.properties).toMatchObject({
    kind: { enum: expect.arrayContaining(['number', 'boolean']) },
    required: {},
    min: {},
    max: {},
  })
  expect(JSON.stringify(listed)).not.toMatch(/anyOf|oneOf|\$ref|outputSchema/)
  for (const { annotations, _meta } of listed.tools) {
    expect(annotations).toEqual({ readOnlyHint: true, destructiveHint: false, openWorldHint: false })
    expect(_meta).toEqual({ 'anthropic/alwaysLoad': true })
  }
  expect(shim.client.getInstructions()).toContain('2 to 4')
  expect(Buffer.byteLength(shim.client.getInstructions())).toBeLessThan(2_000)
  expect(await shim.ask({ message: 'Hello?' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('beckon login'),
  })
  await expect(shim.client.callTool({ name: 'other', arguments: {} })).rejects.toThrow('no such tool')
})

test.each([1, 2])('the list of tools, which every model request pays for, is small with SDK %i', async (sdk) => {
  // It is longest with no hooks, and outside a project.
  const { client } = await scene.shim({ ...unconnected, sdk, cwd: '/' })
  const listed = JSON.stringify(await client.listTools())
  expect(listed).toContain('project_directory')
  expect(Buffer.byteLength(listed)).toBeLessThanOrEqual(3_600)
})

test('a login is found under HOME without a restart, or in the file that --login names', async () => {
  const shim = await scene.shim(unconnected)
  expect((await shim.notify({ message: 'Too early' })).isError).toBe(true)
  const file = join(shim.home, '.beckon', 'login.json')
  mkdirSync(join(shim.home, '.beckon'))
  writeFileSync(file, JSON.stringify({ url: scene.relay.url, token: scene.ada.agent.token }))

  expect((await shim.notify({ message: 'From HOME' })).text).toMatch(/^SENT/)
  const other = await scene.shim({ ...unconnected, args: ['--login', file] })
  expect((await other.notify({ message: 'From the argument' })).text).toMatch(/^SENT/)
})

test('an unknown argument is refused on stderr', async () => {
  const refused = await runProgram(cliProgram, ['mcp', '--port'], { env: { HOME: scene.relay.home } })
  expect(refused).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining('Usage: beckon mcp') })
})

/** A shim with no client library between it and the test, with one call waiting. */
async function waitingShim(message) {
  const env = { HOME: scene.relay.home, BECKON_URL: scene.relay.url, BECKON_TOKEN: scene.ada.agent.token }
  const child = spawn(process.execPath, [cliProgram, 'mcp'], { env, cwd: scene.relay.home })
  onTestFinished(() => void child.kill('SIGKILL'))
  const shim = { child, stdout: '', exit: once(child, 'exit') }
  child.stdout.on('data', (text) => (shim.stdout += text))
  const send = (body) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...body })}\n`)
  const clientInfo = { name: 'raw', version: '1' }
  send({ id: 0, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } })
  child.stdin.write('not JSON\n{"not": "JSON-RPC"}\n')
  send({ id: 1, method: 'tools/call', params: { name: 'interactive_feedback', arguments: { message } } })
  return Object.assign(shim, { question: await scene.open(message) })
}

test.each([
  ['its stdin closes', (child) => child.stdin.end()],
  ['it gets SIGINT', (child) => child.kill('SIGINT')],
  ['it gets SIGTERM', (child) => child.kill('SIGTERM')],
])('when %s, the shim ends its run and exits, and the question stays open', async (name, stop) => {
  const shim = await waitingShim(`What if ${name}?`)
  stop(shim.child)

  expect(await shim.exit).toEqual([0, null])
  await expect
    .poll(() => scene.read(shim.question))
    .toMatchObject({ state: 'open', agent: { state: 'gone', runEnded: true } })
  expect(
    shim.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ).toEqual([0])
})

test('when stdout breaks, the shim exits, and the answer that it could not write is not received', async () => {
  const shim = await waitingShim('Anyone listening?')
  shim.child.stdout.destroy()
  await scene.answer(shim.question, { text: 'Into the void' })

  expect(await shim.exit).toEqual([0, null])
  expect((await scene.read(shim.question)).answer.receivedAt).toBeNull()
})

test('a relay that never replies does not keep the shim from exiting', async () => {
  const shim = await waitingShim('Frozen?')
  scene.relay.child.kill('SIGSTOP')
  onTestFinished(() => void scene.relay.child.kill('SIGCONT'))
  shim.child.stdin.end()
  expect(await shim.exit).toEqual([0, null])
})
