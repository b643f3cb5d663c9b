// The relay that `up` keeps, and the launcher, as services of systemd, launchd or Task Scheduler.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'

type Host = { home: string; platform: NodeJS.Platform; variables: Record<string, string | undefined> }

type Service = {
  name: 'relay' | 'launcher'
  /** Those with which a person adds and removes it. */
  commands: { add: string; remove: string }
  node: string
  script: string
  /** The arguments that run it in the foreground. */
  serve: string[]
  /** The arguments that start it in the background, and exit. */
  wake: string[]
  folder: string
  log: string
  variables?: Record<string, string>
  /** What it starts must then outlive it, and run with the rights and the priority of the person's terminal. */
  startsAgents?: boolean
}

/** Starts a service when this user logs in, with no need of root. Each function says whether it worked. */
export type ServiceManager = {
  name: 'systemd' | 'launchd' | 'schtasks'
  title: string
  file: string
  content: string | Buffer
  isAvailable(): boolean
  isEnabled(): boolean
  /** Whether only the person can switch it on again, once they have switched it off. */
  onlyPersonEnables?: true
  /** What only the person can put right, once the file is written. */
  problem?(): string | undefined
  /** Runs once the file is written. */
  enable(): boolean
  start(): boolean
  /** Runs before the file is deleted. */
  disable(): boolean
}

export function serviceManagerFor(host: Host, service: Service): ServiceManager | undefined {
  if (host.platform === 'win32') return logonTask(host, service)
  if (host.platform === 'darwin') return launchdAgent(host, service)
  return host.platform === 'linux' ? systemdUnit(host, service) : undefined
}

/** Whether the service is set up, just as it would be today. */
export function isCurrent({ file, content, isEnabled, onlyPersonEnables }: ServiceManager): boolean {
  return existsSync(file) && readFileSync(file).equals(Buffer.from(content)) && (onlyPersonEnables || isEnabled())
}

function runner({ variables }: Host, program: string, ...common: string[]) {
  return (...args: string[]): boolean =>
    spawnSync(program, [...common, ...args], { env: variables, stdio: 'ignore', timeout: 15_000 }).status === 0
}

function systemdUnit(host: Host, service: Service): ServiceManager {
  const { name, commands, node, script, serve, log, variables = {} } = service
  const unit = `beckon-${name}.service`
  const { XDG_CONFIG_HOME = '' } = host.variables
  const systemctl = runner(host, 'systemctl', '--user')
  const literal = (text: string): string => text.replaceAll('%', '%%')
  const word = (text: string): string => `"${literal(text).replace(/["\\]/g, '\\$&')}"`
  const settings = [
    ...Object.entries(variables).map(([key, value]) => `Environment=${word(`${key}=${value}`)}`),
    ...(service.startsAgents ? ['KillMode=process'] : ['UMask=0077', 'NoNewPrivileges=true']),
  ]
  return {
    name: 'systemd',
    title: 'a systemd user unit',
    file: join(isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(host.home, '.config'), 'systemd', 'user', unit),
    // The colon keeps a $ in a path from being read as a variable.
    content: `# Written by \`${commands.add}\`, and removed by \`${commands.remove}\`.
[Unit]
Description=Beckon ${name}
StartLimitIntervalSec=60
StartLimitBurst=5

[Service]
ExecStart=:${word(node)} ${word(script)} ${serve.join(' ')}
StandardOutput=append:${literal(log)}
Restart=on-failure
RestartSec=2
${settings.join('\n')}

[Install]
WantedBy=default.target
`,
    isAvailable: () => systemctl('show-environment'),
    isEnabled: () => systemctl('is-enabled', unit),
    problem() {
      const { variables: env } = host
      if (!env.SSH_CONNECTION) return undefined
      const args = ['show-user', `${process.getuid?.()}`, '--property=Linger']
      const { stdout } = spawnSync('loginctl', args, { env, encoding: 'utf8', timeout: 15_000 })
      if (!stdout?.includes('Linger=no')) return undefined
      return `systemd stops the ${name} when your last session here ends. To keep it running: loginctl enable-linger`
    },
    enable: () => systemctl('daemon-reload') && systemctl('enable', unit),
    start() {
      systemctl('reset-failed', unit)
      return systemctl('start', unit)
    },
    disable: () => systemctl('disable', '--now', unit),
  }
}

function launchdAgent(host: Host, service: Service): ServiceManager {
  const { name, node, script, serve, log, variables = {} } = service
  const label = `app.beckon.${name}`
  const file = join(host.home, 'Library', 'LaunchAgents', `${label}.plist`)
  const domain = `gui/${process.getuid?.()}`
  const launchctl = runner(host, 'launchctl')
  // An agent that is switched off is not loaded. Nor is any other, while the user is logged in only over SSH.
  const isEnabled = (): boolean => launchctl('print', `${domain}/${label}`) || !launchctl('print', domain)
  const unload = (): boolean => launchctl('bootout', `${domain}/${label}`)
  const string = (text: string): string => `<string>${xml(text)}</string>`
  const pairs = Object.entries(variables).map(([key, value]) => `<key>${key}</key>${string(value)}`)
  const settings = [
    ...(pairs.length > 0 ? [`<key>EnvironmentVariables</key><dict>${pairs.join('')}</dict>`] : []),
    ...(service.startsAgents
      ? ['<key>AbandonProcessGroup</key><true/>', '<key>ProcessType</key><string>Interactive</string>']
      : []),
  ]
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
  <array>${[node, script, ...serve].map(string).join('')}</array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>StandardOutPath</key><string>${xml(log)}</string>
  <key>StandardErrorPath</key><string>${xml(log)}</string>
${settings.map((line) => `  ${line}\n`).join('')}</dict>
</plist>
`,
    // launchd loads whatever lies in that folder at login.
    isAvailable: () => true,
    isEnabled,
    onlyPersonEnables: true,
    problem: () =>
      isEnabled()
        ? undefined
        : `macOS has not loaded the ${name}'s launchd agent. To start it at login, allow node in System Settings, General, Login Items.`,
    enable: () => true,
    start() {
      // It would go on using the file as it was when it was loaded.
      unload()
      return launchctl('bootstrap', domain, file)
    },
    disable: unload,
  }
}

function logonTask(host: Host, service: Service): ServiceManager {
  const { name, node, script, wake, folder } = service
  const { variables } = host
  const task = ['/TN', `Beckon ${name}`]
  const file = join(folder, `${name}-task.xml`)
  const schtasks = runner(host, 'schtasks')
  const user = xml([variables.USERDOMAIN, variables.USERNAME].filter(Boolean).join('\\'))
  // Only an administrator may make a task for every user's logon, which is what /SC ONLOGON asks for.
  // The default priority is below normal, and the service would inherit it.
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
    <Priority>4</Priority>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>"${xml(node)}"</Command><Arguments>"${xml(script)}" ${wake.join(' ')}</Arguments></Exec>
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
    // A task keeps a console window open while it runs, so it only wakes the service, which has none.
    start: () => false,
    disable: () => schtasks('/Delete', ...task, '/F'),
  }
}

function xml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}
