import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, truncateSync } from 'node:fs'
import { dirname } from 'node:path'
import { readDiff } from '@beckon/contract/file-lines'
import { limits } from '@beckon/contract/limits'
import { expect, test } from 'vitest'
import { png } from '../../../../tests/support/images.ts'
import { saveAnswerFile } from '../images/index.ts'
import { createMachine } from '../testing/machine.ts'
import { isCredential } from './allowed.ts'
import { readAnyFiles, readProjectFiles } from './index.ts'

function setUp(files = {}) {
  const machine = createMachine(files)
  const { environment } = machine
  const temporary = createMachine({ 'run.log': 'ran' }).environment.home
  environment.variables = { PATH: process.env.PATH, HOME: environment.home, TMPDIR: temporary }
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
      cwd: environment.directory,
      env: environment.variables,
      stdio: 'pipe',
    })
  function commit() {
    git('init', '-b', 'main')
    git('add', '-A')
    git('commit', '-m', 'Change')
  }
  async function diff(given = 'working') {
    const { uploads, warnings } = await readProjectFiles(environment)({ diff: given })
    const text = uploads[0].bytes.toString()
    return { text, warnings, files: Object.fromEntries(readDiff(text).map((file) => [file.path, file])) }
  }
  return { ...machine, temporary, git, commit, diff }
}

test('a model may send files of its project and the temporary directory, and is told why not the others', async () => {
  const { environment, path, temporary } = setUp({
    'shop/src/a.ts': 'one',
    'shop/shot.png': png(),
    'shop/.env.local': 'KEY=1',
    'shop/big.bin': '',
    'notes.txt': 'private',
  })
  symlinkSync(path('notes.txt'), path('shop/out.txt'))
  symlinkSync(path('shop/.env.local'), path('shop/harmless.txt'))
  truncateSync(path('shop/big.bin'), limits.fileBytes + 1)
  const refused = {
    '../notes.txt': 'outside the project',
    'out.txt': 'outside the project',
    '.env.local': 'credentials',
    'harmless.txt': 'credentials',
    src: 'a directory',
    'gone.txt': 'no such file',
    'big.bin': '25 MiB',
  }
  const log = `${temporary}/run.log`
  const read = await readProjectFiles(environment)({ files: ['src/a.ts', log, 'shot.png', ...Object.keys(refused)] })
  expect(read.uploads.map(({ file }) => file)).toEqual([
    { name: 'a.ts', path: 'src/a.ts' },
    { name: 'run.log', path: log },
    undefined,
  ])
  expect(read.warnings).toEqual(Object.values(refused).map((reason) => expect.stringContaining(reason)))
  expect((await readAnyFiles(environment)({ files: ['../notes.txt', '.env.local'] })).uploads).toHaveLength(2)
})

test('a home or root directory is no project, nor is a mere folder that only the model named', async () => {
  const { environment, path, git } = setUp({
    'shop/a.txt': 'one',
    'notes.txt': 'private',
    '.config/hosts.yml': 'token',
  })
  const sent = async (change, claim?, files = [path('shop/a.txt')]) =>
    (await readProjectFiles({ ...environment, ...change }, claim)({ files })).uploads.length
  const claim = (...open) => ({ open: open.map((folder) => path(folder)) })
  expect(await sent({ directory: environment.home })).toBe(0)
  expect(await sent({ directory: '/' })).toBe(0)
  expect(await sent({}, claim())).toBe(0)
  expect(await sent({}, claim('.'))).toBe(0)
  expect(await sent({}, claim('blog', 'shop'))).toBe(1)
  expect(await sent({ variables: { TMPDIR: dirname(environment.home) } }, undefined, ['../notes.txt'])).toBe(0)
  git('init', environment.home)
  expect(await sent({}, undefined, ['a.txt', '../notes.txt'])).toBe(1)
  git('init')
  expect(await sent({}, claim())).toBe(1)
  expect(await sent({}, claim('shop/web'))).toBe(1)
  expect(await sent({}, claim('blog')), 'the client says otherwise').toBe(0)
  git('init', path('.config'))
  expect(await sent({ directory: path('.config') }, claim(), ['hosts.yml'])).toBe(0)
})

test('credentials are known by name, and source files about them are not', () => {
  const names = '.env .envrc a/prod.env .npmrc id_ed25519 tls/site.KEY a.pem .ssh/config .git/config credentials.json'
  expect(names.split(' ').filter((name) => !isCredential(name))).toEqual([])
  const copies = '.npmrc.bak .netrc~ prod.env.local credentials.json.orig .cursor/mcp.json .secrets/db .envs/.prod/.pg'
  expect(copies.split(' ').filter((name) => !isCredential(name))).toEqual([])
  expect(
    ['secrets.ts', 'vite.env.ts', 'auth/token.py', 'environment.md', '.gitignore', 'keys.ts'].filter(isCredential),
  ).toEqual([])
})

test('the working diff has staged, unstaged and untracked changes, and lists what it does not show', async () => {
  const { write, path, git, commit, diff } = setUp({
    'shop/a.ts': 'one\ntwo\n',
    'shop/old.ts': 'moved\n',
    'shop/gone.ts': 'bye\n',
    'shop/.env': 'KEY=before\n',
    'shop/.gitignore': 'ignored\n',
    'notes.txt': 'private',
  })
  commit()
  git('mv', 'old.ts', 'new.ts')
  rmSync(path('shop/gone.ts'))
  symlinkSync(path('notes.txt'), path('shop/link'))
  const written = { 'a.ts': 'one\n2\n', '.env': 'KEY=after\n', '.npmrc': 'KEY=new', ignored: 'x', empty: '' }
  const odd = { '说明 "b".md': 'hello\r\ndiff --git a b', 'logo.png': png(), 'huge.txt': 'x\n'.repeat(600_000) }
  for (const [name, content] of Object.entries({ ...written, ...odd })) write(`shop/${name}`, content)

  const { text, files, warnings } = await diff()
  expect(files).toMatchObject({
    'a.ts': { change: 'modified', added: 1, removed: 1 },
    'new.ts': { change: 'renamed', oldPath: 'old.ts' },
    'gone.ts': { change: 'deleted', removed: 1 },
    '说明 "b".md': { change: 'added', added: 2 },
    empty: { change: 'added', withheld: undefined },
    link: { added: 1 },
    ...Object.fromEntries(['.env', '.npmrc', 'logo.png', 'huge.txt'].map((name) => [name, { withheld: true }])),
  })
  expect(Object.keys(files)).toHaveLength(10)
  expect(text).not.toMatch(/KEY=|private/)
  expect(warnings).toEqual([
    expect.stringContaining('credentials: ".env", ".npmrc"'),
    expect.stringContaining('too large: "huge.txt", "logo.png"'),
  ])
})

test('a revision is compared with the working tree, a range is not, and anything else is explained', async () => {
  const { write, path, git, commit, diff } = setUp({ 'shop/a.ts': 'one\n' })
  await expect(diff()).rejects.toThrow('is not in a git repository')
  git('init', '-b', 'main')
  expect(Object.keys((await diff()).files)).toEqual(['a.ts'])
  commit()
  await expect(diff()).rejects.toThrow('no changes')
  write('shop/b.ts', 'two\n')
  commit()
  write('shop/c.ts', 'three\n')
  expect(Object.keys((await diff('HEAD~1')).files)).toEqual(['b.ts', 'c.ts'])
  for (const range of ['HEAD~1..', 'HEAD~1...main', 'HEAD^!'])
    expect(Object.keys((await diff(range)).files)).toEqual(['b.ts'])
  for (const bad of ['nope', `--output=${path('written')}`, 'HEAD..--stat', 'HEAD:a.ts..HEAD:b.ts', 'a.ts'])
    await expect(diff(bad)).rejects.toThrow('is no commit of this repository')
  expect(existsSync(path('written'))).toBe(false)
})

test('no program that the repository names is run', async () => {
  const { write, path, git, commit, diff } = setUp({
    'shop/a.ts': 'one\n',
    'shop/.gitattributes': '*.ts diff=own filter=own\n',
  })
  commit()
  write('shop/a.ts', 'two\n')
  const keys = ['diff.external', 'diff.own.command', 'diff.own.textconv', 'filter.own.clean', 'core.fsmonitor']
  for (const key of keys) git('config', key, `touch ${path('ran')}; cat`)
  git('config', 'filter.own.required', 'true')
  expect((await diff()).text).toContain('-one\n+two\n')
  expect(existsSync(path('ran'))).toBe(false)
})

test('under a home that is a repository, the diff stays in the project', async () => {
  const { environment, write, git, diff } = setUp({ 'shop/a.ts': 'one\n', 'notes.txt': 'private' })
  git('init', environment.home)
  git('add', '-A', '..')
  write('shop/b.ts', 'two\n')
  expect(Object.keys((await diff()).files)).toEqual(['a.ts', 'b.ts'])
})

test("a person's file is saved under a safe name", async () => {
  const { environment, path } = setUp()
  mkdirSync(path('.beckon'))
  const saved = await saveAnswerFile(environment, `id-../$(x) ${'报告'.repeat(100)}.tar.gz`, 'text')
  expect(saved).toMatch(/\/\.beckon\/answers\/id-\.\.___x__[报告]+\.tar\.gz$/)
  expect(readFileSync(saved, 'utf8')).toBe('text')
})

test('a diff shows nothing of a folder of credentials that is itself the repository', async () => {
  const { environment, path, git, diff } = setUp({ '.aws/config': 'KEY=1\n' })
  environment.directory = path('.aws')
  git('init')
  expect((await diff()).text).not.toContain('KEY=')
})

test('a tracked credential stays out of a diff, however git spells its path', async () => {
  const paths = ['my app/.env', 'a b/.env', '说明/.env', 'tab\t"x"/.env', 'x b/y/site.key']
  const { write, git, commit, diff } = setUp(Object.fromEntries(paths.map((path) => [`shop/${path}`, 'KEY=1\n'])))
  commit()
  for (const path of paths) write(`shop/${path}`, 'KEY=2\n')
  git('config', 'diff.noprefix', 'true')
  const { text, files } = await diff()
  expect([text.includes('KEY='), Object.keys(files).sort()]).toEqual([false, paths.sort()])
})
