import { execSync } from 'node:child_process'
import { existsSync, readdirSync, statSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { ChangesRead } from '@beckon/contract'
import { describeDiffWarning } from '@beckon/contract/diff-warnings'
import { readDiff } from '@beckon/contract/patch'
import { expect, test } from 'vitest'
import { refuseRenames } from '../../../../tests/support/renames.ts'
import { conversationsFolder, openStore, removeOld } from '../conversation/store.ts'
import { createMachine } from '../testing/machine.ts'
import { countChanges, moved, readChanges, turnBegan } from './index.ts'

const start = 'git init -qb main; echo one > a; echo one > b; git add -A; git commit -qm Start'

function setUp(script = start) {
  const machine = createMachine({
    '.gitconfig': '[user]\nname = A\nemail = a@example.com\n[protocol "file"]\nallow = always\n',
  })
  const { environment } = machine
  Object.assign(environment.variables, { PATH: process.env.PATH, HOME: environment.home })
  const sh = (line) => String(execSync(line, { cwd: environment.directory, env: environment.variables, stdio: 'pipe' }))
  sh(script)

  function agent(runId = 'one') {
    const run = { environment, runId }
    const folder = join(conversationsFolder(environment), runId)
    const store = openStore(folder)
    store.apply({ type: 'moved', directory: environment.directory })
    const read = (since = 'run') => readChanges(run, since)
    return {
      folder,
      store,
      read,
      warnings: async () => ChangesRead.parse(await read()).diff.warnings.map(describeDiffWarning),
      prompt: () => turnBegan(run, store.read().directories),
      count: () => countChanges(run, store.read().directories),
      enter(path) {
        const { before, state } = store.apply({ type: 'moved', directory: join(environment.directory, path) })
        return moved(run, before.directories, state.directories)
      },
      /** Each file with its changed lines. */
      async shown(since?) {
        const { diff, ...problem } = await read(since)
        expect(problem).toEqual({})
        const signs = { added: '+', removed: '-' }
        const words = ({ withheld, change, lines }) =>
          withheld
            ? 'not shown'
            : lines.flatMap(({ kind, text }) => (signs[kind] ? signs[kind] + text : [])).join(' ') || change
        return Object.fromEntries((diff.patch ? readDiff(diff.patch) : []).map((one) => [one.path, words(one)]))
      },
    }
  }
  return { machine, environment, sh, agent, ...agent() }
}

test('it shows what was committed, leaves out what was uncommitted before, and tells turns apart', async () => {
  const { sh, prompt, shown, count } = setUp(`${start}; echo mine >> a; echo mine > draft; echo staged > c; git add c`)
  await prompt()
  expect([await shown(), await count()]).toEqual([{}, undefined])
  sh('echo agent >> a; echo new > d; git add -A; git commit -qm Work; echo two > b')
  expect(await count()).toEqual({ files: 3, added: 3, removed: 1 })
  await prompt()
  sh('rm draft; git checkout b; mv c e')
  expect(await shown('turn')).toEqual({ b: '-two +one', draft: '-mine', e: 'renamed' })
  expect(await shown()).toEqual({ a: '+agent', d: '+new', draft: '-mine', e: 'renamed' })
})

test('a snapshot is kept although Windows refuses its first renames', async () => {
  const { sh, prompt, shown } = setUp()
  let renames = 0
  refuseRenames(() => renames++ % 2 === 0 && 'EPERM')
  await prompt()
  sh('echo two > b')
  expect([await shown(), await shown('turn')]).toEqual(Array(2).fill({ b: '-one +two' }))
})

test('nothing in .git is written or renewed, and no hook or filter runs', async () => {
  const traps = `printf '#!/bin/sh\\ntouch ran' > .git/hooks/post-index-change; chmod +x .git/hooks/*
    git config filter.x.clean 'touch ran; cat'; git config filter.x.required true; git config core.fsmonitor 'touch ran'
    echo '*.lfs filter=x' > .gitattributes; echo before > big.lfs; touch b`
  const { sh, prompt, shown } = setUp(`${start}; echo two > a; git commit -qam Two; echo one > a; ${traps}`)
  const listing = () => sh('find .git -printf "%p %s %T@\\n"')
  const before = listing()
  await prompt()
  sh('echo two > a; echo after > big.lfs; echo two > b')
  expect(await shown()).toEqual({ a: '-one +two', b: '-one +two', 'big.lfs': 'not shown' })
  expect([listing(), sh('ls')]).toEqual([before, 'a\nb\nbig.lfs\n'])
})

test('the rules for files that are sent hold, and credentials and huge files are not copied', async () => {
  const { sh, prompt, shown, warnings, folder } = setUp(
    `${start}; echo A=1 > .env; head -c 5000000 /dev/urandom > old.bin`,
  )
  await prompt()
  expect(readdirSync(join(folder, 'snapshots'), { recursive: true }).filter((name) => /objects./.test(name))).toEqual(
    [],
  )
  const key = `ghp_${'x7Kq2mZ9bT4w'.repeat(3)}`
  sh(
    `echo A=hunter2 > .env; echo "token = ${key}" > a; printf '\\243\\n' > b; yes | head -c 5000000 > huge; git add -A; git commit -qm All`,
  )
  expect(await shown()).toEqual({ '.env': 'not shown', a: '-one +token = •••', b: '-one +⟨0xA3⟩', huge: 'not shown' })
  expect((await warnings()).join()).toMatch(/credentials: ".env".*too large: "huge".*Not UTF-8.*key was hidden/)
})

test('odd names, links, modes and line ends are shown as they are', async () => {
  const { sh, prompt, shown, machine } = setUp(
    `${start}; printf 'x\\r\\n' > dos; echo x > unix; git add -A; git commit -qm More; git config core.autocrlf true`,
  )
  await prompt()
  machine.write('shop/新 "q"\nline', 'hi\n')
  machine.write('private', 'not for the phone\n')
  sh(
    `ln -s ../private link; chmod +x a; printf 'y\\r\\n' >> dos; printf 'x\\r\\ny\\r\\n' > unix; rm b; mkdir b; echo in > b/c`,
  )
  expect(await shown()).toEqual({
    '新 "q"\nline': '+hi',
    link: '+../private',
    a: 'modified',
    dos: '+y',
    unix: '+y',
    b: '-one',
    'b/c': '+in',
  })
})

test("a file's own lines cannot pass for git's", async () => {
  const { sh, prompt, shown } = setUp()
  await prompt()
  sh(`printf 'x\\rBinary files differ\\n' > a; printf 'x\\rOnly in tests\\n' > b`)
  expect(await shown()).toEqual({ a: '-one +x\rBinary files differ', b: '-one +x\rOnly in tests' })
})

test('a source file is shown among thousands of new build files', async () => {
  const { sh, prompt, shown, warnings } = setUp()
  await prompt()
  sh('mkdir build src; cd build; seq -f %g.o 2100 | xargs touch; echo code > ../src/z.ts')
  expect(await shown()).toEqual({ 'src/z.ts': '+code' })
  expect(await warnings()).toEqual([expect.stringContaining('2,100 in "build/"')])
})

test('it works before the first commit, and after it', async () => {
  const { sh, prompt, shown } = setUp('git init -qb main; echo mine > a')
  await prompt()
  sh('echo new > b')
  expect(await shown()).toEqual({ b: '+new' })
  sh('git add -A; git commit -qm First')
  expect(await shown()).toEqual({ b: '+new' })
})

test('it outlasts git gc, and says so if the commit itself was pruned', async () => {
  const { sh, prompt, shown, read } = setUp(`${start}; echo staged > a; git add a`)
  await prompt()
  sh('echo agent > a; git commit -qam Work; git gc -q --prune=now')
  expect(await shown()).toEqual({ a: '-staged +agent' })
  sh(
    'git checkout -q --orphan new; git commit -qm New; git branch -D main; git reflog expire --expire=now --all; git gc -q --prune=now',
  )
  expect(await read()).toEqual({ problem: 'failed', detail: expect.stringContaining('git has pruned the commit') })
})

test("a switch to older commits is told, and the run's own branch is not", async () => {
  const other = "git checkout -qb other; echo theirs > b; GIT_COMMITTER_DATE='2020-01-01T00:00' git commit -qam B"
  const { sh, prompt, shown, read } = setUp(`${start}; ${other}; git checkout -q main`)
  await prompt()
  sh('git checkout -qb mine; echo two > a; git commit -qam A')
  expect((await read()).diff.olderCommits).toBe(false)
  sh('git merge -q --no-edit other')
  expect([await shown(), (await read()).diff.olderCommits]).toEqual([{ a: '-one +two', b: '-one +theirs' }, true])
})

test('it follows the agent into a worktree, and leaves out what others do in the checkout that it left', async () => {
  const { sh, prompt, shown, enter, environment } = setUp()
  await prompt()
  sh('git worktree add -q trees/fix; echo first > trees/fix/a')
  await enter('trees/fix')
  sh('echo second > trees/fix/b; echo others > a')
  expect(await shown()).toEqual({ a: '-one +first', b: '-one +second' })
  await enter('.')
  sh('echo back > b')
  expect(await shown()).toEqual({ b: '-one +back', 'trees/fix/a': '-one +first', 'trees/fix/b': '-one +second' })
  await enter('trees/fix')
  expect(Object.keys(await shown())).toEqual(['a', 'b', `${environment.directory}/b`])
})

test('edits in a submodule are shown, and a new repository is named', async () => {
  const library =
    'git clone -q . ../library; git submodule -q add ../library lib; git commit -qm Lib; echo mine > lib/b'
  const { sh, prompt, shown, warnings } = setUp(`${start}; ${library}`)
  await prompt()
  sh('echo two > lib/a; git init -q inner')
  expect(await shown()).toEqual({ 'lib/a': '-one +two' })
  expect(await warnings()).toEqual([expect.stringContaining('"inner/" is not shown')])
})

test('it says why there is no diff, and never gives an earlier turn for the latest', async () => {
  const { sh, prompt, read, environment } = setUp('true')
  await prompt()
  expect(await read()).toEqual({ problem: 'no_repository', detail: environment.directory })
  sh(start)
  expect(await read()).toEqual({ problem: 'no_snapshot' })
  await prompt()
  expect([(await read()).diff.late, (await read('turn')).diff.late]).toEqual([true, false])
  sh('mv .git/index index; echo broken > .git/index')
  await expect(prompt()).rejects.toThrow('git said')
  sh('mv index .git/index')
  expect(await read('turn')).toEqual({ problem: 'no_snapshot' })
  expect(await readChanges({ environment, runId: '../conversations/one' }, 'run')).toEqual({ problem: 'no_snapshot' })
})

test('it says when another run has used the working tree since', async () => {
  const { agent, prompt, read } = setUp()
  const other = agent('two')
  await other.prompt()
  utimesSync(join(other.folder, 'state.json'), 1, 1)
  await prompt()
  expect((await read()).diff.shared).toBe(false)
  const later = Date.now() / 1000 + 1
  utimesSync(join(other.folder, 'state.json'), later, later)
  expect((await read()).diff.shared).toBe(true)
})

test('a run keeps two snapshots, which only its user can read, and they are swept with its conversation', async () => {
  const { sh, prompt, read, folder, environment } = setUp()
  for (const turn of [1, 2, 3]) {
    sh(`echo ${turn} > a`)
    await prompt()
    await read()
  }
  expect(readdirSync(join(folder, 'snapshots'))).toHaveLength(2)
  expect(statSync(join(folder, 'snapshots')).mode & 0o077).toBe(0)
  utimesSync(folder, 1, 1)
  removeOld(conversationsFolder(environment))
  expect([existsSync(folder), await read()]).toEqual([false, { problem: 'no_snapshot' }])
})
