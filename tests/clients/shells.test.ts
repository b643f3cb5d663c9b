import { cpSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { afterAll, describe, expect, inject, test } from 'vitest'
import { answerNext, startProgram, variablesFor } from '../support/cli.ts'
import { ofCodexExec } from '../support/played-clients.ts'
import { cliProgram, launchRelay } from '../support/relay-process.ts'

const relay = await launchRelay()
const ada = await relay.addUser('ada')
await ada.patch('/settings', { remoteMode: true })
afterAll(() => relay.remove())

const shells = { sh: ['/bin/sh', '-c'], PowerShell: [inject('pwsh'), '-NoProfile', '-Command'] }
const quiet = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' }
const event = {
  hook_event_name: 'PermissionRequest',
  session_id: 'one',
  tool_name: 'Bash',
  tool_input: { command: 'echo 蓝色' },
}

describe.each(Object.entries(shells))('in %s', (_, [shell, ...flags]) => {
  test.each(['Program Files (x86)', `O'Brien "Jr" $HOME \`id\` & ‘王’ “五”; [a] 100%`])(
    'the hook that setup writes runs from a folder called %s',
    async (name) => {
      const env = { ...variablesFor(relay, ada), ...quiet }
      const folder = join(env.HOME, name)
      cpSync(dirname(cliProgram), folder, { recursive: true })
      const node = join(folder, 'node')
      cpSync(process.execPath, node, { dereference: true })
      const setup = [join(folder, basename(cliProgram)), 'setup', 'codex', '--hooks']
      expect(await startProgram(node, setup, { env }).done).toMatchObject({ status: 0 })
      const { hooks } = JSON.parse(readFileSync(join(env.HOME, '.codex/hooks.json'), 'utf8'))

      const { command } = hooks.PermissionRequest[0].hooks[0]
      const input = JSON.stringify({ ...event, ...ofCodexExec(env) })
      const { done } = startProgram(shell, [...flags, command], { env, input })
      const answered = answerNext(ada, { choices: [1], text: '不行' })
      const { status, stdout, stderr } = await done
      expect({ status, stderr }).toEqual({ status: 0, stderr: '' })
      expect(JSON.parse(stdout).hookSpecificOutput.decision).toEqual({ behavior: 'deny', message: '不行' })
      expect((await answered).message).toContain('echo 蓝色')
    },
  )
})
