import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { isWindows } from '../testing/machine.ts'
import {
  defaultLoginFile,
  describeRun,
  findLogin,
  NotConnectedError,
  parseRelayUrl,
  projectFolder,
  writeLogin,
} from './index.ts'

function newHome() {
  const home = realpathSync.native(mkdtempSync(join(tmpdir(), 'beckon-connection-')))
  onTestFinished(() => rmSync(home, { recursive: true }))
  return home
}

async function loggedIn() {
  const home = newHome()
  const file = defaultLoginFile({ home })
  await writeLogin(file, { url: 'https://beckon.example', token: 'stored' })
  return { file, find: (variables = {}) => findLogin({ home, variables }) }
}

test.skipIf(isWindows)(
  'a login is readable only by its user, even where a file that others could read stood before',
  async () => {
    const file = join(newHome(), 'login.json')
    writeFileSync(file, '{}', { mode: 0o644 })
    await writeLogin(file, { url: 'https://beckon.example', token: 'stored' })
    expect(statSync(file).mode & 0o777).toBe(0o600)
  },
)

test('the variables override the stored login', async () => {
  const { file, find } = await loggedIn()
  expect(await find()).toEqual({ url: 'https://beckon.example', token: 'stored', headers: {}, source: file })
  expect(await find({ BECKON_TOKEN: 'given' })).toMatchObject({ url: 'https://beckon.example', token: 'given' })
  expect(await find({ BECKON_URL: 'other.example', BECKON_TOKEN: 'given' })).toEqual({
    url: 'https://other.example',
    token: 'given',
    headers: {},
    source: 'BECKON_TOKEN',
  })
})

test('a stored token is never sent to another relay', async () => {
  const { find } = await loggedIn()
  expect(await find({ BECKON_URL: 'https://beckon.example/' })).toMatchObject({ token: 'stored' })
  await expect(find({ BECKON_URL: 'https://other.example' })).rejects.toThrow('beckon login https://other.example')
})

test('stored headers go only to their own relay, and BECKON_HEADERS overrides them by name', async () => {
  const { file, find } = await loggedIn()
  await writeLogin(file, { url: 'https://beckon.example', token: 'stored', headers: { 'x-id': 'a', 'x-secret': 'b' } })
  const headersWith = async (variables) => (await find(variables)).headers
  expect(await headersWith({ BECKON_HEADERS: 'X-Secret:c: d\r\n\r\nCookie: e=1; f=2, g' })).toEqual({
    'x-id': 'a',
    'x-secret': 'c: d',
    cookie: 'e=1; f=2, g',
  })
  expect(await headersWith({ BECKON_URL: 'beckon.example', BECKON_TOKEN: 'given' })).toHaveProperty('x-id')
  expect(await headersWith({ BECKON_URL: 'other.example', BECKON_TOKEN: 'given' })).toEqual({})
})

test.each([
  'hunter2',
  'X-Id=hunter2',
  'X Id: hunter2',
  'X-Id: hunter2é',
  'X-Id: hunter2\rX: 1',
  'X-Id:',
  'Authorization: hunter2',
])('the header %j is refused without being quoted', async (BECKON_HEADERS) => {
  const { message } = await (await loggedIn()).find({ BECKON_HEADERS }).catch((error) => error)
  expect(message).toContain('BECKON_HEADERS')
  expect(message).not.toContain('hunter2')
})

test('a login saved with a BOM is read, and a broken one is named without quoting its token', async () => {
  const { file, find } = await loggedIn()
  writeFileSync(file, '\uFEFF{"url": "beckon.example",\r\n"token": "stored"}\r\n')
  expect(await find()).toMatchObject({ token: 'stored' })
  writeFileSync(file, '{"token": hunter2}')
  const { message } = await find().catch((error) => error)
  expect(message).toContain(`${file} is not valid JSON`)
  expect(message).not.toContain('hunter2')
})

test.each([
  ['beckon.example', 'https://beckon.example'],
  [' HTTPS://Beckon.example/q/abc#grant ', 'https://beckon.example'],
  ['localhost:7337', 'http://localhost:7337'],
  ['192.168.1.4:7337/', 'http://192.168.1.4:7337'],
  ['[::1]:7337', 'http://[::1]:7337'],
  ['nas:7337', 'http://nas:7337'],
])('%s is the relay at %s', (given, url) => {
  expect(parseRelayUrl(given)).toBe(url)
})

test('any text is either an http(s) origin or refused in our own words', () => {
  const text = fc.oneof(fc.webUrl(), fc.string({ unit: fc.constantFrom(...'a1.:/[]@ \0%', 'http', 'ftp://') }))
  const property = fc.property(text, (given) => {
    let url: string
    try {
      url = parseRelayUrl(given)
    } catch (error) {
      return error instanceof NotConnectedError
    }
    return /^https?:\/\/[^/@]+$/.test(url)
  })
  fc.assert(property, { seed: 3, numRuns: 1_000 })
})

test('a run names its repository and branch, from a subdirectory or a worktree, and never its remote', async () => {
  const home = newHome()
  const shop = join(home, 'shop')
  mkdirSync(join(shop, 'src'), { recursive: true })
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: shop,
      env: { PATH: process.env.PATH, HOME: home },
      stdio: 'pipe',
    })
  const describe = (directory) => describeRun({ id: 'run', client: 'codex', directory })
  git('init', '-b', 'feature/搜索')
  git('remote', 'add', 'origin', 'https://me:hunter2@git.example/shop.git')
  git('commit', '--allow-empty', '-m', 'Start')
  git('worktree', 'add', '-b', 'hotfix', '../shop-hotfix')

  const run = await describe(join(shop, 'src'))
  expect(run).toMatchObject({ client: 'codex', directory: join(shop, 'src'), project: 'shop', branch: 'feature/搜索' })
  expect(JSON.stringify(run)).not.toContain('hunter2')
  expect(await describe(join(home, 'shop-hotfix'))).toMatchObject({ project: 'shop-hotfix', branch: 'hotfix' })
  git('worktree', 'add', '-b', 'inner', '.claude/worktrees/fix')
  const inner = join(shop, '.claude/worktrees/fix')
  expect(await describe(inner)).toMatchObject({ project: 'shop', branch: 'inner' })
  git('-c', 'protocol.file.allow=always', 'submodule', 'add', shop, 'lib')
  const moves = [join(shop, 'src'), join(shop, 'lib'), join(inner, 'src'), home]
  expect(await Promise.all(moves.map((present) => projectFolder(shop, present)))).toEqual([shop, shop, inner, home])
  git('checkout', '--detach')
  expect((await describe(shop)).branch).toMatch(/^[\da-f]{7}$/)
})
