// What every client's adapter must do. A new adapter needs its part in `playedClients`.
import { afterAll, describe, expect, test } from 'vitest'
import { adapters } from '../../apps/cli/src/clients/adapters.ts'
import { knownClients } from '../../apps/cli/src/clients/index.ts'
import { answerNext, runCli, temporaryHome, variablesFor } from '../support/cli.ts'
import { playedClients, subagentTool } from '../support/played-clients.ts'
import { launchRelay } from '../support/relay-process.ts'
import { steer } from '../support/steering.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

// Cursor's hooks report only its turns, which cursor.test.ts covers.
const names = [...adapters].flatMap(([name, { beforeTool }]) => (beforeTool ? [name] : []))

async function start(name, { remoteMode = true, variables = {} } = {}) {
  const user = await relay.addUser(`user${++users}`)
  await user.patch('/settings', { remoteMode })
  const env = { ...variablesFor(relay, user), ...variables }
  const client = await playedClients[name](env)
  await client.prompt('Paint it')
  return { user, env, client, phone: steer(user) }
}

test('the clients that have an adapter are those that setup gives hooks', () => {
  const home = temporaryHome()
  const clients = knownClients({ home, directory: home, platform: 'linux', variables: {} })
  expect(clients.filter(({ hooks }) => hooks).map(({ name }) => name)).toEqual([...adapters.keys()])
})

describe.each(names)('%s', (name) => {
  test('the run shows its task, a masked step and the last words of its turn', async () => {
    const { client, phone } = await start(name)
    expect(await client.beforeTool('API_TOKEN=hunter2 make')).toBeUndefined()
    await phone.shows({ client: name, task: 'Paint it', state: 'working', activity: 'bash: API_TOKEN=••• make' })
    await client.endTurn('It is blue.')
    await phone.shows({ state: 'idle' })
    expect(await phone.stalls()).toEqual([['turn_ended', 'It is blue.']])
  })

  test('a note reaches the main agent once, and no subagent', async () => {
    const { client, phone } = await start(name)
    await phone.note('Use tabs')
    expect(await client.subagentStep()).toBeUndefined()
    const twoAtOnce = async (tool) => (await Promise.all([client.afterTool(tool), client.afterTool()])).filter(Boolean)
    const texts = await twoAtOnce(subagentTool)
    // A process that stays may hear of the note a moment later.
    await expect.poll(async () => texts.push(...(await twoAtOnce()))).toBeGreaterThan(0)
    expect(texts).toEqual([expect.stringContaining('Use tabs')])
    await expect.poll(phone.notes).toMatchObject([{ receivedAt: expect.any(Number) }])
  })

  test('Pause holds a tool until Resume, and Stop denies every tool until the next prompt', async () => {
    const { client, phone } = await start(name)
    await confirmControl(client, phone, 'pause')
    const held = client.beforeTool('make')
    await phone.shows({ state: 'paused', activity: null })
    await phone.request('resume')
    expect(await held).toBeUndefined()
    await phone.shows({ state: 'working', activity: 'bash: make' })

    await confirmControl(client, phone, 'stop')
    expect(await client.beforeTool('make')).toContain('The user stopped this agent')
    await phone.shows({ state: 'idle' })
    await client.prompt('Go on')
    expect(await client.beforeTool('make')).toBeUndefined()
  })

  async function expectClientToDecide(client) {
    expect(await client.beforeTool('make')).toBeUndefined()
    const decision = client.permission?.('make')
    // opencode's plugin waits beside the dialog for as long as that shows, in case the app can be asked later.
    if (name !== 'opencode') await decision
    await client.endTurn('It is blue.')
    expect(await decision).toBeUndefined()
  }

  test('with remote mode off, nothing is asked or shown', async () => {
    const { client, phone, user } = await start(name, { remoteMode: false })
    await expectClientToDecide(client)
    expect([await phone.runs(), (await user.get('/questions')).body.items]).toEqual([[], []])
  })

  test.each([
    ['a refused token', { BECKON_TOKEN: 'wrong' }],
    ['no login', { BECKON_URL: '', BECKON_TOKEN: '' }],
  ])('with %s, the client decides, but an agent still cannot release itself', async (_, variables) => {
    const { client } = await start(name, { variables })
    await expectClientToDecide(client)
    expect(await client.beforeTool('cd .. && beckon resume')).toContain('Beckon denies `beckon resume`')
  })

  test('events of no known name or shape give silence', async () => {
    const { env } = await start(name)
    const adapter = adapters.get(name)
    env.COPILOT_CLI = '1'
    const odd = {
      session_id: 'one',
      sessionId: 'one',
      timestamp: 1,
      toolName: 7,
      tool_name: 7,
      request: 'x',
      details: null,
    }
    const events = ['NextYear', adapter.beforeTool.event, 'PermissionRequest', 'permission.asked']
    const inputs = ['{', 'null', ...events.map((hook_event_name) => JSON.stringify({ hook_event_name, ...odd }))]
    const runs = inputs.map((input) => runCli(['hook', name, adapter.beforeTool.event], { env, input }))
    if (adapter.serveStream) runs.push(runCli(['hook', name, '--stream'], { env, input: inputs.join('\n') }))
    for (const result of await Promise.all(runs)) expect(result).toEqual({ status: 0, stdout: '', stderr: '' })
  })
})

// Gemini CLI's hooks cannot decide a permission, and Copilot CLI's could only by hiding its dialog.
test.each(names.filter((name) => !['gemini', 'copilot'].includes(name)))(
  '%s: only a choice of Allow allows a tool',
  async (name) => {
    const { client, user } = await start(name)
    for (const [answer, decision] of [
      [{ choices: [0] }, { behavior: 'allow' }],
      [
        { choices: [1], text: 'Not on a Friday' },
        { behavior: 'deny', message: 'Not on a Friday' },
      ],
      [{ text: 'Allow' }, { behavior: 'deny', message: 'Allow' }],
      [{ kind: 'decline' }, undefined],
      [{ kind: 'finish', choices: [0] }, undefined],
    ]) {
      const decided = client.permission('make deploy')
      expect(await answerNext(user, answer)).toMatchObject({
        kind: 'permission',
        permission: { tool: 'bash', input: { command: 'make deploy' } },
        run: { client: name },
      })
      expect(await decided).toEqual(decision)
    }
  },
)

/** Sends a control, and returns once the machine has it. With no shim, a hook hears of it only at its next event. */
async function confirmControl(client, phone, action) {
  await phone.request(action)
  await client.afterTool()
  await phone.shows({ control: { action, confirmed: true } })
}
