import { spawnSync } from 'node:child_process'
import { existsSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { userDirectories } from '../../config/index.ts'
import { type Change, type Desk, readOrEmpty, shortPath, writeWhole } from './desk.ts'

/** Starts the relay when this user logs in, with no need of root. Each function says whether it worked. */
export type ServiceManager = {
  name: 'systemd' | 'launchd' | 'schtasks'
  title: string
  file: string
  content: string | Buffer
  isAvailable(): boolean
  isEnabled(): boolean
  /** Runs once the file is written. */
  enable(): boolean
  start(): boolean
  /** Runs before the file is deleted. */
  disable(): boolean
}

export function serviceManagerOf(desk: Desk): ServiceManager | undefined {
  if (desk.platform === 'win32') return logonTask(desk)
  if (desk.platform === 'darwin') return launchdAgent(desk)
  return desk.platform === 'linux' ? systemdUnit(desk) : undefined
}

export function planAutostart(desk: Desk): Change | undefined {
  const manager = serviceManagerOf(desk)
  if (!manager?.isAvailable()) return undefined
  const { title, file, content } = manager
  if (readOrEmpty(file).equals(Buffer.from(content)) && manager.isEnabled()) return undefined
  return {
    summary: `Start the relay when you log in, with ${title}: ${shortPath(desk, file)}`,
    make() {
      writeWhole(file, content, 0o644)
      if (manager.enable()) return
      rmSync(file)
      console.log(`${manager.name} refused ${title}, so the relay will not start when you log in.`)
    },
  }
}

/** The manager that will start the relay at login, if one will. */
export function enabledManager(desk: Desk): ServiceManager | undefined {
  const manager = serviceManagerOf(desk)
  return manager && existsSync(manager.file) && manager.isEnabled() ? manager : undefined
}

function runner({ variables }: Pick<Desk, 'variables'>, program: string, ...common: string[]) {
  return (...args: string[]): boolean =>
    spawnSync(program, [...common, ...args], { env: variables, stdio: 'ignore', timeout: 15_000 }).status === 0
}

function systemdUnit(desk: Desk): ServiceManager {
  const { node, paths } = desk
  const unit = 'beckon-relay.service'
  const systemctl = runner(desk, 'systemctl', '--user')
  const literal = (text: string): string => text.replaceAll('%', '%%')
  const word = (text: string): string => `"${literal(text).replace(/["\\]/g, '\\$&')}"`
  return {
    name: 'systemd',
    title: 'a systemd user unit',
    file: join(dirname(userDirectories(desk).config), 'systemd', 'user', unit),
    // The colon keeps a $ in a path from being read as a variable.
    content: `# Written by \`beckon-relay up\`, and removed by \`beckon-relay down\`.
[Unit]
Description=Beckon relay
StartLimitIntervalSec=60
StartLimitBurst=5

[Service]
ExecStart=:${word(node)} ${word(paths.relayScript)} background
StandardOutput=append:${literal(paths.log)}
Restart=on-failure
RestartSec=2
UMask=0077
NoNewPrivileges=true

[Install]
WantedBy=default.target
`,
    isAvailable: () => systemctl('show-environment'),
    isEnabled: () => systemctl('is-enabled', unit),
    enable: () => systemctl('daemon-reload') && systemctl('enable', unit),
    start() {
      systemctl('reset-failed', unit)
      return systemctl('start', unit)
    },
    disable: () => systemctl('disable', '--now', unit),
  }
}

function launchdAgent(desk: Desk): ServiceManager {
  const { node, paths, home } = desk
  const label = 'app.beckon.relay'
  const file = join(home, 'Library', 'LaunchAgents', `${label}.plist`)
  const domain = `gui/${process.getuid?.()}`
  const launchctl = runner(desk, 'launchctl')
  const unload = (): boolean => launchctl('bootout', `${domain}/${label}`)
  return {
    name: 'launchd',
    title: 'a launchd agent',
    file,
    content: `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>${label}</string>
  <key>ProgramArguments</key>
  <array><string>${xml(node)}</string><string>${xml(paths.relayScript)}</string><string>background</string></array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>StandardOutPath</key><string>${xml(paths.log)}</string>
  <key>StandardErrorPath</key><string>${xml(paths.log)}</string>
</dict>
</plist>
`,
    // launchd loads whatever lies in that folder at login.
    isAvailable: () => true,
    isEnabled: () => true,
    enable: () => true,
    start() {
      // It would go on using the file as it was when it was loaded.
      unload()
      return launchctl('bootstrap', domain, file)
    },
    disable: unload,
  }
}

function logonTask(desk: Desk): ServiceManager {
  const { node, paths, variables } = desk
  const task = ['/TN', 'Beckon relay']
  const file = join(paths.folder, 'relay-task.xml')
  const schtasks = runner(desk, 'schtasks')
  const user = xml([variables.USERDOMAIN, variables.USERNAME].filter(Boolean).join('\\'))
  // Only an administrator may make a task for every user's logon, which is what /SC ONLOGON asks for.
  const definition = `\ufeff<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>${user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="Author"><UserId>${user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>"${xml(node)}"</Command><Arguments>"${xml(paths.relayScript)}" wake</Arguments></Exec>
  </Actions>
</Task>
`
  return {
    name: 'schtasks',
    title: 'a logon task',
    file,
    content: Buffer.from(definition, 'utf16le'),
    isAvailable: () => true,
    isEnabled: () => schtasks('/Query', ...task),
    enable: () => schtasks('/Create', ...task, '/XML', file, '/F'),
    // A task keeps a console window open while it runs, so it only wakes the relay, which has none.
    start: () => false,
    disable: () => schtasks('/Delete', ...task, '/F'),
  }
}

function xml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}
