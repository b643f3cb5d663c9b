import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { obtainProgram } from '../../scripts/setup/programs.js'
import { root, runOrExit, say } from '../../scripts/setup/shell.js'
import { obtainNode } from '../support/node-versions.ts'

const caddy = () => obtainProgram('caddy', { conda: 'caddy' })
const python = () => obtainProgram('python3', { apt: ['python3'], conda: 'python' })
const analyze = () => obtainProgram('systemd-analyze', { apt: ['systemd'] })

/** What each test file needs. Some of it is large, so only the files that are to run get theirs. */
const needs = {
  'agent-disk': requireRoot,
  'approvals-program': () => ({ python: python() }),
  compose: () => ({ compose: obtainProgram('docker-compose', { conda: 'docker-compose' }), caddy: caddy() }),
  'deployment-files': () => ({ actionlint: obtainProgram('actionlint', { conda: 'actionlint' }), analyze: analyze() }),
  'full-disk': requireRoot,
  image() {
    requireRoot()
    return { buildah: obtainProgram('buildah', { apt: ['buildah'] }), node: obtainNode(24), debian: obtainDebian() }
  },
  package: () => ({
    nodes: Object.fromEntries([20, 22, 24].map((major) => [major, obtainNode(major)])),
    npm12: obtainNpm12(),
  }),
  proxies: () => ({
    nginx: obtainProgram('nginx', { apt: ['nginx-light'] }),
    caddy: caddy(),
    openssl: obtainProgram('openssl', { apt: ['openssl'] }),
  }),
  'service-files': () => ({ python: python(), analyze: analyze() }),
}

export default function setup(project) {
  for (const path of project.vitest.state.getPaths()) {
    const programs = needs[basename(path, '.test.ts')]?.() ?? {}
    for (const [name, program] of Object.entries(programs)) project.provide(name, program)
  }
}

function requireRoot() {
  if (process.getuid?.() === 0) return
  throw new Error('The tests of the image and of full disks need root. Run as root, or name the other test files.')
}

function obtainNpm12() {
  const prefix = join(root, '.cache', 'programs', 'npm-12')
  if (existsSync(join(prefix, 'bin', 'npm'))) return prefix
  // npm refuses to install itself under a Node that it does not support.
  const env = { PATH: `${obtainNode(24)}/bin:${process.env.PATH}`, npm_config_cache: join(root, '.cache', 'npm') }
  runOrExit('npm', ['install', '--global', '--prefix', prefix, '--loglevel=error', 'npm@12'], env)
  return prefix
}

/** A minimal Debian, which stands in for the registry's image of Node. */
function obtainDebian() {
  const directory = join(root, '.cache', 'debian')
  if (existsSync(directory)) return directory
  say('making a base system with debootstrap…')
  const partial = `${directory}.partial`
  rmSync(partial, { recursive: true, force: true })
  mkdirSync(partial, { recursive: true })
  runOrExit(obtainProgram('debootstrap', { apt: ['debootstrap'] }), ['--variant=minbase', 'bookworm', partial])
  rmSync(join(partial, 'var/cache/apt/archives'), { recursive: true })
  renameSync(partial, directory)
  return directory
}
