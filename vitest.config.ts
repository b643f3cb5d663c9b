import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { defineConfig } from 'vitest/config'

const suite = process.env.SUITE ?? 'default'
const relayTests = 'apps/relay/src/**/*.test.ts'
const unitTests = ['{packages/*,apps/cli,apps/web}/src/**/*.test.{ts,tsx}', relayTests, 'scripts/**/*.test.ts']

/** `testAtSizes` groups the tests that other suites leave to the suite `sizes` under this name. */
const otherSizes = suite === 'sizes' ? 'at another size' : undefined
const sizedTests = ['tests/browser', 'tests/journeys']
  .flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`))
  .filter((file) => file.endsWith('.test.ts') && readFileSync(file, 'utf8').includes('testAtSizes'))

/** Any other suite is a folder of `tests/`, with a `setup.ts` if it needs programs. */
const include = {
  default: [...unitTests, 'tests/{e2e,browser,fuzz}/**/*.test.ts'],
  unit: unitTests,
  sizes: sizedTests,
  postgres: [relayTests, 'tests/postgres/**/*.test.ts'],
}[suite] ?? [`tests/${suite}/**/*.test.ts`]

export default defineConfig({
  test: {
    include,
    globalSetup: [`tests/${suite}/setup.ts`].filter((file) => existsSync(file)),
    provide: { otherSizes },
    testNamePattern: otherSizes,
    maxWorkers: 3,
    // No source module keeps state, so files can share a worker, its libraries and its browser.
    isolate: false,
    experimental: { fsModuleCache: true, fsModuleCachePath: '.cache/vitest' },
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
})
