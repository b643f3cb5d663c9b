import { copyFileSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { obtainProgram } from '../../scripts/setup/programs.js'
import { root, runOrExit, say } from '../../scripts/setup/shell.js'
import { unlessDone } from '../../scripts/setup/stamps.js'

/** The clients take 1.6 GB, so they stay out of the workspace and its lockfile. */
export default async function setup(project) {
  if (process.platform !== 'linux') throw new Error('These tests need Linux, for its network namespaces.')
  const pins = 'tests/clients/pinned/package.json'
  const folder = join(root, '.cache', 'clients')
  await unlessDone({ stamp: '.cache/clients/.installed', inputs: [pins] }, () => {
    say('installing Claude Code, Codex, Copilot CLI, Gemini CLI and opencode…')
    mkdirSync(folder, { recursive: true })
    copyFileSync(join(root, pins), join(folder, 'package.json'))
    runOrExit('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'])
  })
  project.provide('clientModules', join(folder, 'node_modules'))
  project.provide('unshare', obtainProgram('unshare', { apt: ['util-linux'] }))
  project.provide('pwsh', obtainProgram('pwsh', { conda: 'powershell' }))
  project.provide('tmux', obtainProgram('tmux', { apt: ['tmux'] }))
  project.provide('ip', obtainProgram('ip', { apt: ['iproute2'] }))
}
