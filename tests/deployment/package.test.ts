import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, expect, inject, onTestFinished, test, vi } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { expectWholeLoop, run, startServer } from '../support/deployment.ts'

vi.setConfig({ testTimeout: 1_500_000, hookTimeout: 600_000 })

const scratch = mkdtempSync(join(tmpdir(), 'beckon-package-'))
afterAll(() => rmSync(scratch, { recursive: true, force: true }))

let packed: { filename: string; files: { path: string }[] }
let registry: string
beforeAll(async () => {
  ;[packed] = JSON.parse(await run('npm', ['pack', '--json', '--pack-destination', scratch, '--cache', '.cache/npm']))
  registry = (await run('npm', ['config', 'get', 'registry'])).trim()
})

/** A new user's machine, with that Node and npm. Of ours it shares only the way to the registry, and a cache. */
function machine(major, { npm12 = false } = {}) {
  const home = mkdtempSync(join(scratch, 'home-'))
  const node = inject('nodes')[major]
  const path = [...(npm12 ? [inject('npm12')] : []), node].map((prefix) => join(prefix, 'bin'))
  const env = {
    PATH: [...path, process.env.PATH].join(':'),
    HOME: home,
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
    npm_config_registry: registry,
    npm_config_cache: resolve('.cache/npm'),
    npm_config_audit: 'false',
    // Where no ready build can be downloaded, neither can Node's headers.
    npm_config_nodedir: node,
    // Optimising SQLite would take most of this file's time.
    CFLAGS: '-O0',
    CXXFLAGS: '-O0',
  }
  const options = { env, cwd: home }
  return {
    home,
    npm: (...args) => run('npm', args, options),
    async expectWorking(bin) {
      const [relayCommand, agentCommand] = [join(bin, 'beckon-relay'), join(bin, 'beckon')]
      for (const command of [relayCommand, agentCommand]) {
        expect(await run(command, ['--version'], options)).toContain(manifest.version)
        expect(await run(command, ['--help'], options)).toMatch(/Examples/)
      }
      const relay = await startServer(relayCommand, ['serve', '--port', '0'], options)
      onTestFinished(relay.stop)
      // From another directory, since the admin commands must find the same data from anywhere.
      const admin = (args, input) => run(relayCommand, args, { env, cwd: scratch, input })
      await expectWholeLoop({ url: relay.url, admin, shim: { program: agentCommand } })
      expect(await run(agentCommand, ['mcp'], options)).toBe('')
    },
  }
}

test('the tarball holds the built programs, the app and the migrations, and no source', () => {
  const paths = packed.files.map(({ path }) => path)
  const migrations = ['sqlite', 'postgres'].map((dialect) => `dist/relay/migrations/${dialect}/meta/_journal.json`)
  expect(paths).toEqual(expect.arrayContaining(['dist/web/index.html', 'dist/cli/beckon.tgz', ...migrations]))
  expect(paths.filter((path) => /\.tsx?$|\.built$|\.env$/.test(path))).toEqual([])
})

test.each([
  ['Node 20', 20, {}],
  ['Node 22', 22, {}],
  ['Node 24', 24, {}],
  ['npm 12', 24, { npm12: true }],
])('the tarball installs globally with %s and runs the whole loop', async (_, major, options) => {
  const { home, npm, expectWorking } = machine(major, options)
  mkdirSync(join(home, 'global/lib'), { recursive: true })
  await npm('install', '--global', '--prefix', join(home, 'global'), join(scratch, packed.filename))
  await expectWorking(join(home, 'global/bin'))
})

test.each([
  ['npm 11', {}, []],
  ['npm 12', { npm12: true }, ['--allow-git=all']],
])('a git URL of the last commit installs with %s and runs the whole loop', async (_, options, flags) => {
  const { home, npm, expectWorking } = machine(24, options)
  writeFileSync(join(home, 'package.json'), '{}')
  await npm('install', ...flags, `git+${pathToFileURL('.')}`)
  await expectWorking(join(home, 'node_modules/.bin'))
})
