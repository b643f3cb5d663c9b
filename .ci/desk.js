// Tries `up` and `down` with the system's own service manager. It changes the user's services, so it is only for CI.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'

const { GITHUB_ACTIONS, RUNNER_TEMP } = process.env
assert(GITHUB_ACTIONS && RUNNER_TEMP, 'This runs only on a GitHub runner, which is thrown away afterwards.')

const isWindows = process.platform === 'win32'
// launchd starts the relay in the account's own home. On Windows, `up` starts it, so any home will do.
const home = isWindows ? join(RUNNER_TEMP, '张三 (PC)') : process.env.HOME
const env = isWindows ? { ...process.env, USERPROFILE: home } : process.env
mkdirSync(join(home, '.claude'), { recursive: true })

function run(program, args, { input = '', status = 0, shell = false } = {}) {
  const result = spawnSync(program, args, { env, input, shell, encoding: 'utf8', timeout: 180_000 })
  console.log(`> ${[program, ...args].join(' ')}\n${result.stdout}${result.stderr}`)
  assert.equal(result.status, status)
  return result.stdout
}

const built = (args, options) => run(process.execPath, ['dist/relay/beckon-relay.js', ...args], options)

/** The command that `up` has put in place, through the shell in which a person would type it. */
function installed(name, args, options) {
  const file = join(home, '.local', 'bin', isWindows ? `${name}.cmd` : name)
  return run(`"${file}" ${args}`, [], { ...options, shell: true })
}

built(['user', 'add', 'ada', '--admin', '--password-stdin'], { input: 'a made-up password 42' })
built(['up', '--yes'])
const { running, autostart, problems } = JSON.parse(installed('beckon-relay', 'status --json'))
assert.deepEqual([running, autostart, problems], [true, isWindows ? 'schtasks' : 'launchd', []])
assert.match(built(['up']), /Nothing needs to change/)

installed('beckon', 'notify "Hello (again)"')
assert.match(installed('beckon', 'awake'), /stays awake/)
installed('beckon', 'update')

installed('beckon-relay', 'down')
assert.equal(JSON.parse(installed('beckon-relay', 'status --json', { status: 1 })).running, false)
