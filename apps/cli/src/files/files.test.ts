import { execFileSync } from 'node:child_process'
import {
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { pathToFileURL } from 'node:url'
import { limits } from '@beckon/contract/limits'
import { readDiff } from '@beckon/contract/patch'
import { expect, test } from 'vitest'
import { png } from '../../../../tests/support/images.ts'
import { createMachine, isWindows, withSlashes } from '../testing/machine.ts'
import { isCredential } from './allowed.ts'
import { saveAnswerFile } from './answers.ts'
import { leastCrowded } from './crowds.ts'
import { readAnyFiles, readProjectFiles } from './read.ts'

const agent = { beganAt: 0 }
/** Windows forbids quotes, tabs and colons in a name. */
const oddName = (name) => (isWindows ? name.replace(/["\t:]/g, '_') : name)
const containing = (text) => expect.stringContaining(text)

function setUp(files = {}) {
  const machine = createMachine(files)
  const { environment } = machine
  const temporary = createMachine({ 'run.log': 'ran' }).environment.home
  environment.variables = { PATH: process.env.PATH, HOME: environment.home, TMPDIR: temporary }
  environment.platform = process.platform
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
    const { uploads, warnings } = await readProjectFiles(environment, agent)({ diff: given })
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
  const read = await readProjectFiles(
    environment,
    agent,
  )({ files: ['src/a.ts', log, 'shot.png', ...Object.keys(refused)] })
  expect(read.uploads.map(({ file }) => file)).toEqual([
    { name: 'a.ts', path: 'src/a.ts' },
    { name: 'run.log', path: expect.stringMatching(/.[\\/]run\.log$/) },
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
    (await readProjectFiles({ ...environment, ...change }, { ...agent, claim })({ files })).uploads.length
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
  const real = 'auth.json .codex/auth.json locales/auth.json lang/server/auth.json .aws/.env.example .env.example.local'
  expect(real.split(' ').filter((name) => !isCredential(name))).toEqual([])
  const harmless = '.env.example .env.local.sample example.env locales/en/auth.json src/i18n/zh-CN/auth.yml'
  expect(harmless.split(' ').filter(isCredential)).toEqual([])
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
  const odd = {
    [oddName('说明 "b".md')]: 'hello\r\ndiff --git a b',
    'logo.png': png(),
    'huge.txt': 'x\n'.repeat(600_000),
  }
  for (const [name, content] of Object.entries({ ...written, ...odd })) write(`shop/${name}`, content)

  const { text, files, warnings } = await diff()
  expect(files).toMatchObject({
    'a.ts': { change: 'modified', added: 1, removed: 1 },
    'new.ts': { change: 'renamed', oldPath: 'old.ts' },
    'gone.ts': { change: 'deleted', removed: 1 },
    [oddName('说明 "b".md')]: { change: 'added', added: 2 },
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

test('a change that git would commit or merge is named, though the working tree has undone it', async () => {
  const { write, path, git, commit, diff } = setUp({
    'shop/a.ts': 'one\n',
    'shop/b.ts': 'one\n',
    'shop/old.ts': 'moved\n',
  })
  commit()
  git('checkout', '-b', 'work')
  write('shop/a.ts', 'committed\n')
  commit()
  write('shop/dump.sql', 'rows\n')
  write('shop/b.ts', 'staged\n')
  git('add', '-A')
  git('mv', 'old.ts', 'new.ts')
  rmSync(path('shop/dump.sql'))
  write('shop/a.ts', 'one\n')
  write('shop/b.ts', 'edited again\n')
  const undone = (names) => [
    `What changed in ${names} is not shown: git has it staged or committed, but the working tree has undone it.`,
  ]
  expect((await diff()).warnings).toEqual(undone('"dump.sql"'))
  expect((await diff('main')).warnings).toEqual(undone('"a.ts", "dump.sql"'))
  expect((await diff('main...HEAD')).warnings).toEqual([])
})

test('a conflict that leaves a file as it was is not taken for an undone change', async () => {
  const { write, git, commit, diff } = setUp({ 'shop/a.ts': 'one\n', 'shop/b.ts': 'one\n' })
  commit()
  git('checkout', '-b', 'theirs')
  git('rm', 'a.ts')
  write('shop/b.ts', 'two\n')
  commit()
  git('checkout', 'main')
  write('shop/a.ts', 'ours\n')
  commit()
  expect(() => git('merge', 'theirs')).toThrow()
  expect((await diff()).warnings).toEqual([])
})

test('a symbolic link is told from a file that holds a path', async () => {
  const { write, path, commit, diff } = setUp({ 'shop/text': 'a' })
  for (const name of ['moved', 'gone']) symlinkSync(`${name}-target`, path(`shop/${name}`))
  commit()
  for (const name of ['moved', 'gone']) rmSync(path(`shop/${name}`))
  for (const name of ['moved', 'new']) symlinkSync('../elsewhere', path(`shop/${name}`))
  write('shop/text', 'new file mode 120000\n')
  const links = Object.values((await diff()).files).filter(({ isLink }) => isLink)
  expect(links.map((link) => link.path)).toEqual(['gone', 'moved', 'new'])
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
    'shop/b.txt': 'one\n',
    'shop/.gitattributes': '*.ts diff=own\n*.txt filter=own\n',
  })
  commit()
  for (const name of ['a.ts', 'b.txt']) write(`shop/${name}`, 'two\n')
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
  expect(withSlashes(saved)).toMatch(/\/\.beckon\/answers\/id-\.\.___x__[报告]+\.tar\.gz$/)
  expect(readFileSync(saved, 'utf8')).toBe('text')
})

test("others get only the project's files that git does not ignore, and temporary files of this run", async () => {
  const { environment, path, temporary, git, commit, write } = setUp({
    'shop/.gitignore': '*.local.*\nvendor\n',
    'shop/.gitattributes': 'vault.png filter=crypt\n',
    ...Object.fromEntries(
      [
        'holiday.png',
        ...['a', 'a.local', oddName(':b.local'), 'kept.local', 'vault'].map((name) => `shop/${name}.png`),
      ].map((name) => [name, png()]),
    ),
  })
  commit()
  git('add', '-f', 'kept.local.png')
  for (const name of ['new.png', 'vendor/lib/a.png', 'inner/a.png', 'inner/own.png']) write(`shop/${name}`, png())
  write('shop/inner/.gitignore', 'own.png')
  for (const folder of ['vendor/lib', 'inner']) git('init', folder)
  symlinkSync(path('holiday.png'), path('shop/out.png'))
  symlinkSync(path('shop/a.local.png'), path('shop/in.png'))
  for (const name of ['old.png', 'new.png']) writeFileSync(`${temporary}/${name}`, png())
  utimesSync(`${temporary}/old.png`, 0, Date.now() / 1000 - 3600)
  symlinkSync(`${temporary}/old.png`, `${temporary}/link.png`)

  const forAll = ['a.png', 'new.png', 'kept.local.png', 'inner/a.png', `${temporary}/new.png`]
  const forOwner = {
    ...Object.fromEntries(
      ['a.local.png', oddName(':b.local.png'), 'in.png', 'vendor/lib/a.png', 'inner/own.png'].map((name) => [
        name,
        'ignores',
      ]),
    ),
    [`${temporary}/old.png`]: 'before this run',
    [`${temporary}/link.png`]: 'before this run',
  }
  const onlyAsImages = {
    '~/holiday.png': 'outside the project',
    [pathToFileURL(path('holiday.png')).href]: 'outside the project',
    'out.png': 'outside the project',
    'vault.png': 'filter',
    'http://127.0.0.1/camera.png': 'URL',
  }
  const read = readProjectFiles(environment, { beganAt: Date.now() - 60_000 })
  const reasons = async (reading) => (await reading).uploads.map(({ ownerOnly }) => ownerOnly)
  const expected = (kept) => [...forAll.map(() => undefined), ...Object.values(kept).map(containing)]
  const files = [...forAll, ...Object.keys(forOwner)]
  const images = [...files, ...Object.keys(onlyAsImages)].map((source) => ({ source, bytes: png() }))
  expect(await reasons(read({ files }))).toEqual(expected(forOwner))
  expect(await reasons(read({ images }))).toEqual(expected({ ...forOwner, ...onlyAsImages }))
  expect((await reasons(readAnyFiles(environment)({ images, files }))).filter(Boolean)).toEqual([containing('filter')])

  rmSync(path('shop/.gitattributes'))
  const withoutGit = readProjectFiles({ ...environment, variables: { PATH: temporary } }, agent)
  expect(await reasons(withoutGit({ files: ['a.png'] }))).toEqual([expect.stringContaining('git is not installed')])
})

test('a file that git has come to ignore is only named in a diff', async () => {
  const { write, git, commit, diff } = setUp({ 'shop/local.json': 'private\n' })
  commit()
  git('rm', '--cached', 'local.json')
  write('shop/.gitignore', 'local.json\n')
  const { text, warnings } = await diff()
  expect([text.includes('private'), warnings]).toEqual([
    false,
    [expect.stringContaining('ignored by git: "local.json"')],
  ])
})

test('a file under a git filter is only named, for a script too', async () => {
  const { environment, path, write, commit, diff } = setUp({
    'shop/.gitattributes': 'deploy/** filter=git-crypt\ndeploy/open.txt -filter\n',
    'shop/deploy/prod.yml': 'host: private-old\n',
  })
  commit()
  const written = { 'prod.yml': 'host: private-new\n', '新 one.yml': 'host: private\n', 'open.txt': 'hello\n' }
  for (const [name, content] of Object.entries(written)) write(`shop/deploy/${name}`, content)
  symlinkSync(path('shop/deploy/prod.yml'), path('shop/link'))
  const { text, warnings } = await diff()
  expect([text.includes('private'), text.includes('+hello')]).toEqual([false, true])
  expect(warnings).toEqual([expect.stringMatching(/git filter.*: "deploy\/prod.yml", "deploy\/新 one.yml"\.$/)])
  const files = ['deploy/prod.yml', 'link']
  for (const read of [readProjectFiles(environment, agent), readAnyFiles(environment)]) {
    const named = files.map((file) => expect.stringMatching(`"${file}" was not attached: .* filter`))
    expect(await read({ files })).toEqual({ uploads: [], warnings: named })
  }
  const withoutGit = { ...environment, variables: { PATH: environment.home } }
  for (const read of [readProjectFiles(withoutGit, agent), readAnyFiles(withoutGit)]) {
    const named = files.map(() => expect.stringMatching(/has a filter.*git is not installed/))
    expect(await read({ files })).toEqual({ uploads: [], warnings: named })
  }
})

test('an image under LFS is shown to anyone, one under another filter only to the owner, and neither goes as a file', async () => {
  const { environment, path, commit } = setUp({
    'shop/art/.gitattributes': '* filter=lfs\n',
    'shop/art/logo.png': png(),
    'shop/vault/.gitattributes': '*.png filter=git-crypt\n',
    'shop/vault/scan.png': png(),
  })
  commit()
  symlinkSync(path('shop/vault/scan.png'), path('shop/link.png'))
  const pictures = ['art/logo.png', 'vault/scan.png', 'link.png']
  const images = pictures.map((source) => ({ source, bytes: png() }))
  const reasons = ({ uploads }) => uploads.map(({ ownerOnly }) => ownerOnly)
  const forOwner = [undefined, containing('filter'), containing('filter')]
  for (const read of [readProjectFiles(environment, agent), readAnyFiles(environment)]) {
    expect(reasons(await read({ images }))).toEqual(forOwner)
    expect(await read({ files: pictures })).toEqual({
      uploads: [],
      warnings: pictures.map((name) => containing(`"${name}" was not attached`)),
    })
  }
  const withoutGit = readAnyFiles({ ...environment, variables: { PATH: environment.home } })
  expect(reasons(await withoutGit({ images }))).toEqual(forOwner)
})

const key = ['ghp', 'madeUp0123456789abcdefGHIJKLmnopqrst'].join('_')

test('keys are hidden on every line of a diff, whose lines keep their numbers', async () => {
  const pem = (line) => `-----BEGIN PRIVATE KEY-----\n${`${line.repeat(8)}\n`.repeat(9)}-----END PRIVATE KEY-----\n`
  const { write, commit, diff } = setUp({
    'shop/a.ts': `login('${key}')\n1\n2\n3\n4\nconst near = '${key}'\nuse('${key}')\n`,
    'shop/deploy.txt': pem('MIIEold1'),
    'shop/.env.example': 'A=\n',
  })
  commit()
  write('shop/a.ts', `login('${key}')\n1\n2\n3\n4\nconst near = '${key}'\nuse(process.env.TOKEN)\n`)
  write('shop/deploy.txt', pem('MIIEnew2'))
  write('shop/.env.example', 'A=\nSTRIPE_KEY=\n')
  write('shop/locales/en/auth.json', '{"login":"Sign in","password":"Password"}\n')
  write('shop/run.ps1', '\uFEFFDB_PASSWORD=madeUpPw10\r\n')
  const { text, files, warnings } = await diff()
  expect(text).not.toMatch(/madeUp|MIIE/)
  expect(text).toContain('+STRIPE_KEY=\n')
  expect(text).toContain('+{"login":"Sign in","password":"Password"}\n')
  expect(files['a.ts'].lines.at(-2)).toEqual({ kind: 'removed', number: 7, text: "use('•••')" })
  expect(files['deploy.txt']).toMatchObject({ added: 9, removed: 9 })
  expect(warnings).toEqual([
    expect.stringMatching(/keys were hidden in the diff of "a.ts", "deploy.txt", "run.ps1"\.$/),
  ])
})

const utf16 = (text) => Buffer.from(text, 'utf16le')

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-8 with a BOM', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16', (text) => utf16(`\uFEFF${text}`)],
  ['UTF-16 without a BOM', utf16],
  ['big-endian UTF-16', (text) => utf16(`\uFEFF${text}`).swap16()],
  ['Latin-1', (text) => Buffer.from(text.replaceAll('•', '*'), 'latin1')],
])('in a file of %s, the keys are hidden and every other byte stays', async (_, encode) => {
  const content = (password, token) => encode(`DB_PASSWORD=${password}\r\ncafé ${token}\r\n`)
  const { environment } = setUp({ 'shop/a.log': content('madeUpPw10', key), 'shop/b.log': encode('café\n') })
  for (const read of [readProjectFiles(environment, agent), readAnyFiles(environment)]) {
    const { uploads, warnings } = await read({ files: ['a.log', 'b.log'] })
    expect(uploads.map(({ bytes }) => bytes)).toEqual([content('•••', '•••'), encode('café\n')])
    expect(warnings).toEqual(['What look like 2 keys were hidden in "a.log".'])
  }
})

test('a key is hidden in an SVG, and a binary file that holds one stays behind', async () => {
  const { environment } = setUp({
    'shop/app.db': `SQLite\0\0name\0${key}\0`,
    'shop/wide.txt': Buffer.concat([Buffer.from('fffe0000', 'hex'), Buffer.from(key.replace(/./g, '$&\0\0\0'))]),
    'shop/plain.db': 'SQLite\0\0name\0',
  })
  const images = [{ source: 'a.svg', bytes: Buffer.from(`<svg><text>${key}</text></svg>`) }]
  const { uploads, warnings } = await readAnyFiles(environment)({ images, files: ['app.db', 'wide.txt', 'plain.db'] })
  expect(uploads.map(({ bytes }) => String(bytes))).toEqual(['<svg><text>•••</text></svg>', 'SQLite\0\0name\0'])
  expect(warnings).toEqual(['hidden in "a.svg"', '"app.db" was not', '"wide.txt" was not'].map(containing))
})

test('a diff shows nothing of a folder of credentials that is itself the repository', async () => {
  const { environment, path, git, diff } = setUp({ '.aws/config': 'KEY=1\n' })
  environment.directory = path('.aws')
  git('init')
  expect((await diff()).text).not.toContain('KEY=')
})

test('a tracked credential stays out of a diff, however git spells its path', async () => {
  const paths = ['my app/.env', 'a b/.env', '说明/.env', oddName('tab\t"x"/.env'), 'x b/y/site.key']
  const { write, git, commit, diff } = setUp(Object.fromEntries(paths.map((path) => [`shop/${path}`, 'KEY=1\n'])))
  commit()
  for (const path of paths) write(`shop/${path}`, 'KEY=2\n')
  git('config', 'diff.noprefix', 'true')
  const { text, files } = await diff()
  expect([text.includes('KEY='), Object.keys(files).sort()]).toEqual([false, paths.sort()])
})

test('a branch is compared from the merge base, and any other commit that has moved on is said to have', async () => {
  const { write, git, commit, diff } = setUp({ 'shop/a.ts': 'one\n' })
  commit()
  git('branch', 'feature')
  write('shop/theirs.py', 'theirs\n')
  commit()
  git('tag', 'v2')
  git('update-ref', 'refs/remotes/origin/main', 'main')
  git('checkout', 'feature')
  write('shop/a.ts', 'two\n')
  commit()
  for (const given of ['main', 'origin/main', 'main..HEAD', 'main..', 'v2...feature']) {
    const { files, warnings } = await diff(given)
    expect([Object.keys(files), warnings], given).toEqual([['a.ts'], []])
  }
  expect(await diff('v2')).toMatchObject({
    files: { 'theirs.py': { change: 'deleted' } },
    warnings: [containing('"v2" has commits that "HEAD" lacks')],
  })
})

test('what changed in a submodule is shown under the same rules, and no program that it names is run', async () => {
  const { write, path, git, commit, diff } = setUp({
    'shop/服务/conf.py': 'limit = 10\n',
    'shop/服务/old.py': 'moved\n',
    'shop/服务/vault.txt': 'private-old\n',
    'shop/服务/.gitattributes': 'vault.txt filter=own\n',
  })
  const inner = (...args) => git('-C', '服务', ...args)
  for (const args of ['init', 'add -A', 'commit -m Start']) inner(...args.split(' '))
  commit()
  inner('mv', 'old.py', 'new.py')
  inner('commit', '-m', 'Move')
  commit()
  for (const [name, text] of Object.entries({
    'conf.py': 'limit = 99999\n',
    'vault.txt': 'private\n',
    '.env': 'private',
  }))
    write(`shop/服务/${name}`, text)
  inner('config', 'filter.own.clean', `touch ${path('ran')}; cat`)

  const { text, files, warnings } = await diff()
  expect(Object.keys(files)).toEqual(['服务/conf.py', '服务/vault.txt', '服务/.env'])
  expect([text.includes('+limit = 99999'), text.includes('private')]).toEqual([true, false])
  expect(warnings).toEqual([containing('"服务/.env"'), containing('"服务/vault.txt"')])
  expect(Object.keys((await diff('HEAD^!')).files)).toEqual(['服务', '服务/new.py', '服务/old.py'])
  expect(Object.keys((await diff('HEAD~1')).files)).toEqual(expect.arrayContaining(['服务/new.py', '服务/conf.py']))
  expect(existsSync(path('ran'))).toBe(false)

  rmSync(path('shop/服务'), { recursive: true })
  expect((await diff('HEAD^!')).warnings).toEqual([containing('submodule "服务" is not shown: it is not checked out')])
})

test('a new source file is shown beside a crowd of untracked files, which is named by its folder', async () => {
  const { write, git, diff } = setUp({ 'shop/src/new.ts': 'new\n' })
  git('init')
  for (let index = 0; index < 2_100; index++) write(`shop/out/build/${index}.o`, '')
  const { files, warnings } = await diff()
  expect([Object.keys(files), warnings]).toEqual([['src/new.ts'], [containing('left out: 2,100 in "out/build/".')]])
})

test.each([
  ['in one folder', (index) => `build/${index}.js`],
  ['in many folders', (index) => `build/${index % 700}/${index}.ts`],
  ['beside the source', (index) => `src/${index}.o`],
  ['in folders beside the source', (index) => `src/gen${index}/a.ts`],
  ['in a new package', (index) => `web/node_modules/${index % 900}/${index}.js`],
])('of 50,000 files %s, the few others come first', (_, pathOf) => {
  const sources = ['README.md', 'src/new.ts', 'web/src/pages/cart.tsx', 'zoo/a.py', 'zoo/b.py']
  const taken = leastCrowded([...Array.from({ length: 50_000 }, (_, index) => pathOf(index)), ...sources], 2_000)
  expect(taken.slice(0, sources.length).sort()).toEqual(sources)
  expect(taken.length).toBeLessThanOrEqual(2_000)
})

test('a file that is not UTF-8 is named, its bytes are spelt out, and its keys are hidden', async () => {
  const bytes = (text) => Buffer.from(text, 'latin1')
  const { write, commit, diff } = setUp({ 'shop/price.txt': bytes('5 \x80\n'), 'shop/fine.txt': '5 €\n' })
  commit()
  write('shop/price.txt', bytes('5 \xa3\n'))
  write('shop/fine.txt', '5 £\n')
  write('shop/gbk.txt', bytes(`\xc4\xe3\xba\xc3 ${key}\n`))
  const { files, warnings } = await diff()
  expect(Object.values(files).map(({ lines }) => lines.map(({ text }) => text))).toEqual([
    ['5 €', '5 £'],
    ['5 ⟨0x80⟩', '5 ⟨0xA3⟩'],
    ['⟨0xC4E3BAC3⟩ ***'],
  ])
  expect(warnings).toEqual([expect.stringMatching(/^Not UTF-8.*: "price.txt", "gbk.txt"\.$/), containing('key')])
})

test('a change of line ends is marked, and an edit of a file that keeps its CRLF is not', async () => {
  const { write, commit, diff } = setUp({ 'shop/run.sh': 'a\nb\n', 'shop/win.txt': 'a\r\nb', 'shop/one.txt': 'a\r\n' })
  commit()
  for (const [name, text] of Object.entries({ 'run.sh': 'a\r\nb\r\n', 'win.txt': 'c\r\nd', 'one.txt': 'a\r\nb\n' }))
    write(`shop/${name}`, text)
  const marks = Object.values((await diff()).files).map(({ lineEnds, lines }) => [
    lineEnds,
    lines.flatMap(({ end }) => end ?? []),
  ])
  expect(marks).toEqual([
    [undefined, ['LF']],
    ['LF → CRLF', ['LF', 'LF', 'CRLF', 'CRLF']],
    [undefined, []],
  ])
})

test("git's own patches of a merge, a binary file and a copy list all that they hold", () => {
  const { write, git, commit } = setUp({ 'shop/冲 突': 'top\na\n', 'shop/b': 'one\n', 'shop/logo': png() })
  commit()
  git('branch', 'other')
  write('shop/冲 突', 'top\nours\n')
  commit()
  git('checkout', 'other')
  write('shop/冲 突', 'top\ntheirs\n')
  write('shop/copy', 'one\n')
  write('shop/logo', png({ width: 3, height: 3 }))
  commit()
  expect(readDiff(String(git('format-patch', '-1', '--stdout', '--binary', '--find-copies-harder')))).toMatchObject([
    { path: 'copy', change: 'copied', oldPath: 'b' },
    { path: 'logo', withheld: true },
    { path: '冲 突', added: 1, removed: 1 },
  ])

  git('checkout', 'main')
  expect(() => git('merge', 'other')).toThrow()
  write('shop/b', 'two\n')
  const [conflict, plain] = readDiff(String(git('diff')))
  expect([conflict, plain]).toMatchObject([
    { path: '冲 突', change: 'merged', added: 5 },
    { path: 'b', added: 1 },
  ])
  expect(conflict.lines.map(({ number, text }) => `${number} ${text}`).slice(0, 3)).toEqual([
    '1 top',
    '2 <<<<<<< HEAD',
    '3 ours',
  ])
  write('shop/冲 突', 'top\nboth\n')
  commit()
  expect(readDiff(String(git('show'))).at(-1).lines).toMatchObject([
    { kind: 'context', number: 1 },
    { kind: 'removed', number: 2, text: 'ours' },
    { kind: 'removed', number: 2, text: 'theirs' },
    { kind: 'added', number: 2, text: 'both' },
  ])
  for (const line of ['* Unmerged path a', 'Only in new: a', 'Binary files old/a and b/a differ'])
    expect(() => readDiff(`${line}\n--- a\n+++ b\n@@ -1 +1 @@\n-a\n+b\n`)).toThrow()
})
