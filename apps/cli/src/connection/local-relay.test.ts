import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { keptRelay } from './local-relay.ts'

test('the record of `up` is read as `up` reads it, also after an editor added a byte-order mark', () => {
  const home = mkdtempSync(join(tmpdir(), 'beckon-'))
  onTestFinished(() => rmSync(home, { recursive: true }))
  const record = { url: 'http://127.0.0.1:7337', node: 'node', script: 'relay.js' }
  mkdirSync(join(home, '.beckon'))
  writeFileSync(join(home, '.beckon/relay.json'), `\ufeff${JSON.stringify(record)}\r\n`)
  const environment = { home, variables: {} }
  expect(keptRelay(environment, 'http://localhost:7337')).toEqual(record)
  expect(keptRelay(environment, 'http://localhost:7338')).toBeUndefined()
})
