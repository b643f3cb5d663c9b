import { expect, test } from 'vitest'
import { openClient } from '../launcher/agents.ts'
import { createMachine } from '../testing/machine.ts'
import { launchableClients } from './launchers.ts'

test('on Windows, a client from npm is started without its batch file, and Codex is not offered', async () => {
  const machine = createMachine(
    {
      'npm/opencode.cmd':
        '@ECHO off\r\nCALL :find_dp0\r\n"%dp0%\\node_modules\\opencode-ai\\bin\\opencode.exe"   %*\r\n',
      'npm/claude.cmd': '@IF EXIST "%~dp0\\node.exe" (\r\n  "%~dp0\\node.exe"  "%~dp0\\..\\store\\cli.js" %*\r\n)',
      'npm/codex.exe': '',
    },
    { platform: 'win32' },
  )
  const { environment, path } = machine
  environment.variables = { PATH: path('npm') }
  const installed = async (clientName) => (await openClient(environment, { clientName, directory: '' })).installed
  expect((await installed('opencode')).command).toEqual([path('npm/node_modules/opencode-ai/bin/opencode.exe')])
  expect((await installed('claude-code')).command).toEqual([process.execPath, path('store/cli.js')])
  expect(launchableClients(environment)).toEqual(['claude-code', 'opencode'])
})
