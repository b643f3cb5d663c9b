import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, sep } from 'node:path'
import { onTestFinished } from 'vitest'

/** Windows has no modes, pipes in folders or `sh`, and forbids some characters in names. */
export const isWindows = process.platform === 'win32'

export const withSlashes = (path) => path.replaceAll(sep, '/')

/** A temporary HOME that holds `files`, with a project in `shop`, and a terminal that records what it is given. */
export function createMachine(files = {}, { variables = {}, platform = 'linux', agrees = false } = {}) {
  // The temporary folder is behind a link on macOS, and may have a short name on Windows.
  const home = realpathSync.native(mkdtempSync(join(tmpdir(), 'beckon-home-')))
  onTestFinished(() => rmSync(home, { recursive: true, force: true }))
  const record = (text) => {
    machine.output += `${text}\n`
  }
  const confirm = async (question) => machine.questions.push(question) > 0 && agrees

  const machine = {
    output: '',
    questions: [],
    environment: { home, directory: join(home, 'shop'), platform, variables },
    terminal: { print: record, remark: record, confirm },
    path: (name) => join(home, name),
    read: (name) => readFileSync(join(home, name), 'utf8'),
    json: (name) => JSON.parse(machine.read(name)),
    write(name, content) {
      mkdirSync(dirname(join(home, name)), { recursive: true })
      writeFileSync(join(home, name), content)
    },
    /** Every file but Beckon's own, with its text. */
    files: () =>
      Object.fromEntries(
        readdirSync(home, { recursive: true })
          .filter((name) => !name.startsWith('.beckon') && statSync(join(home, name)).isFile())
          .map((name) => [withSlashes(name), machine.read(name)]),
      ),
  }
  mkdirSync(machine.environment.directory)
  for (const [name, content] of Object.entries(files)) machine.write(name, content)
  return machine
}
