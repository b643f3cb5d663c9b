import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, inject, test } from 'vitest'
import { launcherService } from '../../apps/cli/src/launcher/service.ts'
import { openDesk } from '../../apps/relay/src/commands/desk/desk.ts'
import {
  autostartProblem,
  enabledManager,
  planAutostart,
  serviceManagerOf,
} from '../../apps/relay/src/commands/desk/service-managers.ts'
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
  expect(machine.calls('launchctl').slice(-2)).toEqual([
    `bootout ${domain}/app.beckon.relay`,
    `bootstrap ${domain} ${manager.file}`,
  ])
})

test('a launchd agent that was switched off is reported, and left so', async () => {
  const { desk, machine } = await enable('darwin', 'launchctl')
  expect([enabledManager(desk)?.name, autostartProblem(desk)]).toEqual(['launchd', undefined])
  machine.standIn('launchctl', 'case "$2" in */app.beckon.relay) exit 113 ;; esac')
  expect([enabledManager(desk), planAutostart(desk)]).toEqual([undefined, undefined])
  expect(autostartProblem(desk)).toContain('Login Items')
  // Over SSH, with nobody at the screen.
  machine.standIn('launchctl', 'exit 125')
  expect(autostartProblem(desk)).toBeUndefined()
})

test('over SSH, a user whose services stop at logout is told how to keep them', async () => {
  const { desk, machine } = await enable('linux', 'systemctl')
  const remote = { ...desk, variables: { ...desk.variables, SSH_CONNECTION: '192.0.2.1 50000 192.0.2.2 22' } }
  machine.standIn('loginctl', 'echo Linger=no')
  expect([autostartProblem(desk), autostartProblem(remote)]).toEqual([
    undefined,
    expect.stringContaining('enable-linger'),
  ])
  machine.standIn('loginctl', 'echo Linger=yes')
  expect(autostartProblem(remote)).toBeUndefined()
})

test("the logon task parses and is this user's alone, and one that is refused leaves no file", async () => {
  const { desk, machine, manager } = await enable('win32', 'schtasks')
  const parse = `import json, sys, xml.etree.ElementTree as tree
task = tree.parse(sys.argv[1])
print(json.dumps([task.findtext(path) for path in (".//{*}LogonTrigger/{*}UserId", ".//{*}Arguments", ".//{*}Priority")]))`
  expect(python(parse, manager.file)).toEqual(['PC\\ada', `"${desk.paths.relayScript}" wake`, '4'])
  expect(machine.calls('schtasks')[0]).toBe(`/Create /TN Beckon relay /XML ${manager.file} /F`)

  machine.standIn('schtasks', 'exit 1')
  await planAutostart(desk).make()
  expect(existsSync(manager.file)).toBe(false)
})

test("the launcher's files parse, and leave its agents running and with the rights of the desk", async () => {
  const { home } = await createDesk()
  const variables = { NODE_EXTRA_CA_CERTS: join(home, 'R&D 100%.pem') }
  function written(platform, name) {
    const program = { node: process.execPath, script: join(home, 'beckon.js') }
    const { content } = launcherService({ platform, home, directory: home, variables }, program)
    writeFileSync(join(home, name), content)
    return { content, file: join(home, name) }
  }

  const unit = written('linux', 'beckon-launcher.service')
  const env = { HOME: home, XDG_RUNTIME_DIR: home }
  const checked = spawnSync(inject('analyze'), ['--user', 'verify', unit.file], { env, encoding: 'utf8' })
  expect(checked).toMatchObject({ status: 0, stdout: '', stderr: '' })
  expect(unit.content).toContain('KillMode=process')
  expect(unit.content).not.toMatch(/UMask|NoNewPrivileges/)

  const parse = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))'
  expect(python(parse, written('darwin', 'launcher.plist').file)).toMatchObject({
    ProgramArguments: [process.execPath, join(home, 'beckon.js'), 'launcher', 'serve'],
    AbandonProcessGroup: true,
    EnvironmentVariables: variables,
  })
  const task = `import json, sys, xml.etree.ElementTree as tree
print(json.dumps(tree.parse(sys.argv[1]).findtext(".//{*}Arguments")))`
  expect(python(task, written('win32', 'task.xml').file)).toBe(`"${join(home, 'beckon.js')}" launcher restart`)
})
