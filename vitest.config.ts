import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { delimiter, resolve } from 'node:path'
import { defineConfig } from 'vitest/config'

const suite = process.env.SUITE ?? 'default'
const testsIn = (folder: string): string => `tests/${folder}/**/*.test.ts`

/** A folder of `tests/` that needs more than Node and Chromium gets it in a `setup.ts`, and is a suite of its own. */
const hasSetup = (folder: string): boolean => existsSync(`tests/${folder}/setup.ts`)
const subjects = readdirSync('tests').filter((folder) => !hasSetup(folder))

/** A relay's test gets its database from `testing/`. The others would only run twice. */
const databaseTests = readdirSync('apps/relay/src', { recursive: true, encoding: 'utf8' })
  .map((name) => `apps/relay/src/${name}`)
  .filter((file) => file.endsWith('.test.ts') && readFileSync(file, 'utf8').includes('testing/'))

const include = {
  default: ['{packages,apps}/*/src/**/*.test.{ts,tsx}', 'scripts/**/*.test.ts', ...subjects.map(testsIn)],
  postgres: [...databaseTests, testsIn('postgres')],
}[suite] ?? [testsIn(suite)]

export default defineConfig({
  test: {
    include,
    globalSetup: hasSetup(suite) ? `tests/${suite}/setup.ts` : [],
    env: { PATH: resolve('tests/support/bin') + delimiter + process.env.PATH },
    maxWorkers: 3,
    // No source module keeps state, so files can share a worker, its libraries and its browser.
    isolate: false,
    experimental: { fsModuleCache: true, fsModuleCachePath: '.cache/vitest' },
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
})
