import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { temporaryHome } from '../../../../../tests/support/cli.ts'
import { refuseRenames } from '../../../../../tests/support/renames.ts'
import { openDesk } from './desk.ts'
import { planCommands, replaceFolder } from './programs.ts'

test.each([
  ['in Program Files', () => '/Program Files (x86)/100%/node.exe', '/Program Files (x86)/100%%/node.exe'],
  ["in the user's folder", (home) => join(home, 'scoop/node.exe'), String.raw`%~dp0..\..\scoop\node.exe`],
  ['where cmd.exe cannot name it', () => '/软件/node.exe', 'node'],
])('a command for Windows is ASCII and has no block, with Node %s', (_, nodeIn, named) => {
  const home = join(temporaryHome(), '张三 (PC)')
  const desk = { ...openDesk({ platform: 'win32', home, cwd: home, variables: {} }), node: nodeIn(home) }
  planCommands(desk).make()
  const text = readFileSync(join(home, '.local/bin/beckon.cmd'), 'latin1')
  expect(text).toMatch(/^[ -~\r\n]+$/)
  expect(text).toContain(`set "_node=${named}"`)
  expect(text.split('\r\n').at(-2)).toBe(String.raw`"%_node%" "%~dp0..\..\.beckon\agent\beckon.js" %*`)
})

test.each([
  ['for a moment', 3, 'new'],
  ['for good', Infinity, 'old'],
])('when the new copy of the relay cannot be renamed %s, a whole copy is left', (_, refusals, kept) => {
  const [folder, draft] = ['old', 'new'].map((name) => {
    const path = join(temporaryHome(), 'relay')
    mkdirSync(path)
    writeFileSync(join(path, name), '')
    return path
  })
  let refused = 0
  refuseRenames((from) => from === draft && refused++ < refusals && 'EPERM')
  if (kept === 'old') expect(() => replaceFolder(folder, draft, 100)).toThrow('EPERM')
  else replaceFolder(folder, draft)
  expect(readdirSync(join(folder, '..'), { recursive: true })).toEqual(['relay', join('relay', kept)])
})
