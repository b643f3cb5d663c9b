import { spawnSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'

test.skipIf(process.platform === 'win32')('with room for only a part of the new text, the old file stays', () => {
  const folder = mkdtempSync(join(tmpdir(), 'beckon-whole-file-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const file = join(folder, 'settings.json')
  writeFileSync(file, 'old')

  const script = `
    import { replaceFile } from ${JSON.stringify(new URL('whole-file.ts', import.meta.url))}
    try {
      replaceFile(process.argv[1], 'new'.repeat(10_000), { fsync: false })
    } catch (error) {
      console.log(error.code)
    }`
  const node = [process.execPath, '--import=tsx', '--input-type=module', '--eval', script, file]
  // The limit would cut the files of tsx's cache short too.
  const options = { env: { TSX_DISABLE_CACHE: '1' }, encoding: 'utf8' }
  const { stdout, stderr } = spawnSync('/bin/sh', ['-c', 'ulimit -f 1 && exec "$@"', 'sh', ...node], options)

  expect(stdout, stderr).toBe('EFBIG\n')
  expect([readdirSync(folder), readFileSync(file, 'utf8')]).toEqual([['settings.json'], 'old'])
})
