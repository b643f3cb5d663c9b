import { spawn } from 'node:child_process'
import { once } from 'node:events'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { findOnPath, root } from '../../scripts/setup/shell.js'
import { freePort } from './ports.ts'
import { password, relayProgram, runProgram } from './relay-process.ts'

/** Runs the unit's own command line, as systemd would. */
export const systemctl = `case "$2" in
  enable) : > "$HOME/enabled-$3" ;;
  is-enabled) [ -s "$HOME/.config/systemd/user/$3" ] && [ -e "$HOME/enabled-$3" ] ;;
  start) name=\${3#beckon-}; while IFS= read -r line; do case "$line" in ExecStart=:*)
    eval "setsid \${line#ExecStart=:}" >> "$HOME/.beckon/\${name%.service}.log" 2>&1 < /dev/null & ;; esac
    done < "$HOME/.config/systemd/user/$3" ;;
esac`

/**
 * A person's computer: a temporary HOME with Claude Code's folder, and a PATH that holds only Node, a shell and the
 * stand-ins, each a shell script by its name. No real service manager, browser or Tailscale can be found from it.
 */
export async function createDesk({ standIns = {}, variables = {} } = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'beckon-desk-')))
  const [home, bin] = [join(base, 'Ada Lovelace'), join(base, 'bin')]
  for (const folder of [join(home, '.claude'), bin]) fs.mkdirSync(folder, { recursive: true })
  for (const name of ['sh', 'npm', 'setsid']) fs.symlinkSync(findOnPath(name), join(bin, name))
  fs.symlinkSync(process.execPath, join(bin, 'node'))
  const port = await freePort()
  const env = {
    HOME: home,
    PATH: `${bin}:${join(home, '.local/bin')}`,
    npm_config_update_notifier: 'false',
    ...variables,
  }
  const path = (name) => join(home, name)
  const read = (name) => (fs.existsSync(path(name)) ? fs.readFileSync(path(name), 'utf8') : '')
  const relay = (args, options = {}) => runProgram(relayProgram, args, { env, cwd: home, ...options })

  const desk = {
    ...{ home, bin, port, env, path, read, relay },
    url: `http://127.0.0.1:${port}`,
    standIn(name, script) {
      fs.writeFileSync(join(bin, name), `#!/bin/sh\necho "$*" >> "${base}/${name}.calls"\n${script}\n`, { mode: 0o755 })
    },
    /** The arguments of each call of a stand-in. */
    calls: (name) => read(`../${name}.calls`).split('\n').filter(Boolean),
    write(name, text) {
      fs.mkdirSync(dirname(path(name)), { recursive: true })
      fs.writeFileSync(path(name), text)
    },
    addUser: (name) => relay(['user', 'add', name, '--admin', '--password-stdin'], { input: password }),
    up: (...flags) => relay(['up', '--yes', '--port', String(port), ...flags]),
    status: async () => JSON.parse((await relay(['status', '--json'])).stdout),
    /** When each file was last written, but for those that a running relay writes. */
    snapshot: () =>
      Object.fromEntries(
        fs
          .readdirSync(home, { recursive: true })
          .filter((name) => !/beckon\.db|relay\.log|^\.npm/.test(name) && fs.statSync(path(name)).isFile())
          .map((name) => [name, fs.statSync(path(name)).mtimeMs]),
      ),
    /** Runs a command line in the clone, under a pseudo-terminal. */
    terminal(command) {
      const child = spawn(findOnPath('script'), ['-qefc', `exec ${command}`, '/dev/null'], { cwd: root, env })
      onTestFinished(() => void child.kill('SIGKILL'))
      let screen = ''
      child.stdout.setEncoding('utf8').on('data', (text) => (screen += text))
      const shows = (text) => expect.poll(() => screen, { timeout: 60_000 }).toContain(text)
      return {
        screen: () => screen,
        shows,
        answer: (prompt, line) => shows(prompt).then(() => child.stdin.write(`${line}\n`)),
        type: (text) => child.stdin.write(text),
        done: once(child, 'close').then(([status]) => status),
      }
    },
  }
  for (const [name, script] of Object.entries(standIns)) desk.standIn(name, script)
  onTestFinished(async () => {
    await relay(['down'])
    fs.rmSync(base, { recursive: true, force: true })
  })
  return desk
}
