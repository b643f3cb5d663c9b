import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync } from 'node:fs'
import { expect, inject, test } from 'vitest'
import { openDesk } from '../../apps/relay/src/commands/desk/desk.ts'
import { planAutostart, serviceManagerOf } from '../../apps/relay/src/commands/desk/service-managers.ts'
import { createDesk } from '../support/desk.ts'

const python = (code, file) => JSON.parse(execFileSync(inject('python'), ['-c', code, file], { encoding: 'utf8' }))

/** Has `up` write its file as on that system, in a HOME whose name means something in each of the formats. */
async function enable(platform, program) {
  const machine = await createDesk({ standIns: { [program]: '' }, variables: { USERDOMAIN: 'PC', USERNAME: 'ada' } })
  const home = machine.path('R&D <100%> $x 陈')
  mkdirSync(home)
  const desk = openDesk({ platform, home, cwd: home, variables: machine.env })
  await planAutostart(desk).make()
  expect(planAutostart(desk)).toBeUndefined()
  return { desk, machine, manager: serviceManagerOf(desk) }
}

test('systemd accepts the user unit without a remark', async () => {
  const { desk, manager } = await enable('linux', 'systemctl')
  const env = { HOME: desk.home, XDG_RUNTIME_DIR: desk.home }
  const checked = spawnSync(inject('analyze'), ['--user', 'verify', manager.file], { env, encoding: 'utf8' })
  expect(checked).toMatchObject({ status: 0, stdout: '', stderr: '' })
})

test('the launchd agent parses, and is loaded anew at each start', async () => {
  const { desk, machine, manager } = await enable('darwin', 'launchctl')
  const parse = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))'
  expect(python(parse, manager.file)).toMatchObject({
    ProgramArguments: [desk.node, desk.paths.relayScript, 'background'],
    RunAtLoad: true,
    KeepAlive: { SuccessfulExit: false },
  })
  expect(manager.start()).toBe(true)
  const domain = `gui/${process.getuid()}`
  expect(machine.calls('launchctl')).toEqual([
    `bootout ${domain}/app.beckon.relay`,
    `bootstrap ${domain} ${manager.file}`,
  ])
})

test("the logon task parses and is this user's alone, and one that is refused leaves no file", async () => {
  const { desk, machine, manager } = await enable('win32', 'schtasks')
  const parse = `import json, sys, xml.etree.ElementTree as tree
task = tree.parse(sys.argv[1])
print(json.dumps([task.findtext(path) for path in (".//{*}LogonTrigger/{*}UserId", ".//{*}Arguments")]))`
  expect(python(parse, manager.file)).toEqual(['PC\\ada', `"${desk.paths.relayScript}" wake`])
  expect(machine.calls('schtasks')[0]).toBe(`/Create /TN Beckon relay /XML ${manager.file} /F`)

  machine.standIn('schtasks', 'exit 1')
  await planAutostart(desk).make()
  expect(existsSync(manager.file)).toBe(false)
})
