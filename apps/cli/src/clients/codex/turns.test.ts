import { expect, test } from 'vitest'
import { createMachine } from '../../testing/machine.ts'
import { tell } from './turns.ts'

test('on Windows, a Codex from npm gets a message whole, without its batch file', async () => {
  const script = `require('node:fs').writeFileSync(__dirname + '/args.json', JSON.stringify(process.argv.slice(2)))`
  const bin = 'npm/node_modules/@openai/codex/bin'
  const batch = 'endLocal & "%_prog%"  "%dp0%\\node_modules\\@openai\\codex\\bin\\codex.js" %*\r\n'
  const machine = createMachine({ 'npm/codex.cmd': batch, [`${bin}/codex.js`]: script }, { platform: 'win32' })
  machine.environment.variables = { PATH: machine.path('npm') }
  const text = '"Blue" & 100%PATH%\n(深蓝)'
  await tell(machine, 'one', text)
  expect(machine.json(`${bin}/args.json`)).toEqual(['queue', '--thread=one', `--message=${text}`])
})
