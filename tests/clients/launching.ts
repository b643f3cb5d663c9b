import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { launchFrom } from '../support/launcher.ts'
import { cliProgram } from '../support/relay-process.ts'
import { startInTerminal } from './terminal.ts'

export const patiently = { timeout: 60_000 }

const programs = { 'claude-code': 'claude', codex: 'codex', opencode: 'opencode' }

/** Each asks before it runs a command that needs a permission. */
const asking = {
  'claude-code': ['.claude/settings.json', { permissions: { defaultMode: 'default' } }],
  opencode: ['.config/opencode/opencode.json', { permission: { bash: 'ask' } }],
}

/** A machine whose first window runs the launcher for `shop`, a repository that the client trusts, and for `blog`. */
export async function startMachine(name, { relay, user, steps }) {
  await user.patch('/settings', { remoteMode: true })
  const path = (home) => `PATH=${home}/bin:${process.cwd()}/tests/support/bin:/usr/bin:/bin`
  const serve = 'beckon launcher serve --allow . --allow ../blog'
  const git = (cwd, ...args) =>
    execFileSync('git', ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.com', ...args], {
      cwd,
      env: { PATH: '/usr/bin:/bin' },
      encoding: 'utf8',
    })
  const desk = await startInTerminal(name, {
    ...{ relay, user, steps, setupFlags: ['--hooks'] },
    afterSetup(home) {
      if (!asking[name]) return
      const file = join(home, asking[name][0])
      writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), ...asking[name][1] }))
    },
    launch(command, home) {
      for (const folder of ['bin', 'blog']) mkdirSync(join(home, folder))
      const client = command.slice(0, name === 'codex' ? 2 : 1)
      for (const [program, words] of Object.entries({
        [programs[name]]: client,
        beckon: [process.execPath, cliProgram],
      })) {
        const script = `#!/bin/sh\nexec ${words.map((word) => `'${word}'`).join(' ')} "$@"\n`
        writeFileSync(join(home, 'bin', program), script, { mode: 0o755 })
      }
      for (const folder of ['shop', 'blog']) {
        git(join(home, folder), 'init', '-q')
        git(join(home, folder), 'commit', '-q', '--allow-empty', '-m', 'First')
      }
      return ['env', path(home), ...serve.split(' ')]
    },
  })
  const { home, cwd, tmux } = desk
  const open = (command, folder = cwd) => tmux('new-window', '-c', folder, 'env', path(home), 'sh', '-c', command)
  const app = launchFrom(user)
  await app.online()
  return {
    ...{ ...desk, user, app, open },
    git: (...args) => git(cwd, ...args),
    has: (file) => existsSync(join(cwd, file)),
    runIds: async () => (await user.get('/runs')).body.items.map(({ id }) => id),
    /** Kills the launcher, and starts another. */
    restartLauncher: () => void tmux('respawn-window', '-k', '-t', ':0'),
    /** The command lines of the machine's processes, which have a namespace of their own. */
    processes() {
      tmux('run-shell', `ps -eo args > '${home}/processes'`)
      return readFileSync(join(home, 'processes'), 'utf8')
    },
    /** As its user does at the desk. */
    async trustCodexHooks() {
      open('codex')
      await desk.shows('Trust all and continue')
      // Codex can drop a key that comes just as the dialog opens.
      const moveDown = () => {
        const screen = desk.screen()
        if (screen.includes('› 1. Review hooks')) desk.press('Down')
        return screen
      }
      await expect.poll(moveDown, { interval: 1000, ...patiently }).toMatch(/› 2\. Trust all/)
      desk.press('Enter')
      await expect.poll(desk.screen, patiently).not.toMatch('Trust all')
      await expect
        .poll(() => readFileSync(join(home, '.codex/config.toml'), 'utf8'), patiently)
        .toContain('trusted_hash')
      tmux('kill-window')
    },
  }
}
