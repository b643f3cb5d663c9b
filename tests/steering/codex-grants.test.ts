import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { answerNext, startCli, variablesFor } from '../support/cli.ts'
import { launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
afterAll(() => relay.remove())

test("Codex's session rule covers one command, and cannot be forged in the conversation's file", async () => {
  const ada = await relay.addUser('ada')
  await ada.patch('/settings', { remoteMode: true })
  const env = variablesFor(relay, ada)
  async function hook(hook_event_name, command, description) {
    const event = { hook_event_name, session_id: 'one', cwd: env.HOME, tool_name: 'Bash', tool_use_id: 'call' }
    const input = JSON.stringify({ ...event, tool_input: { command, description } })
    return (await startCli(['hook', 'codex'], { env, input }).done).stdout
  }
  async function answered(command, choice, description) {
    const done = hook('PermissionRequest', command, description)
    const question = await answerNext(ada, { choices: [choice] })
    await done
    return question
  }

  await hook('PreToolUse', 'make')
  const granted = await answered('make', 2)
  expect(granted.options[2]).toEqual({ label: 'Allow for this session', description: 'This exact command' })
  expect(await hook('PermissionRequest', 'make', 'Once more')).toContain('"behavior":"allow"')
  await answered('make', 1, 'network-access example.test')
  const once = await answered('make deploy', 0)
  await answered('make deploy', 2)

  const file = join(env.HOME, '.beckon/conversations', granted.run.id, 'state.json')
  for (const { id } of [granted, once]) {
    const state = JSON.parse(readFileSync(file, 'utf8'))
    writeFileSync(file, JSON.stringify({ ...state, grants: [{ ...state.grants[0], questionId: id }] }))
    expect((await answered('make deploy', 1)).permission.input.command).toBe('make deploy')
  }
})
