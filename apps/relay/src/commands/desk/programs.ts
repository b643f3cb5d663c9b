import { existsSync, readdirSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, dirname, join, sep } from 'node:path'
import { installCommand, isInstalled } from '@beckon/client/install'
import { retryingRename } from '@beckon/client/renaming'
import { builtPath } from '../context.ts'
import {
  type Change,
  type Desk,
  findOnPath,
  pathFolders,
  readOrEmpty,
  shortPath,
  writeWhole,
  writingTo,
} from './desk.ts'

/** Each file's path in the copy, and the path that it is copied from. */
function filesIn(folder: string, as: string, wanted = /./): [string, string][] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => wanted.test(name) && basename(name) !== '.built' && statSync(join(folder, name)).isFile())
    .map((name) => [join(as, name), join(folder, name)])
}

/** SQLite's driver is the one library that cannot be bundled. This is what it needs to run, without its sources. */
function driverFiles(name = 'better-sqlite3', from = import.meta.url): [string, string][] {
  const manifest = createRequire(from)
    .resolve.paths(name)
    ?.map((folder) => join(folder, name, 'package.json'))
    .find(existsSync)
  if (!manifest) throw new Error(`The package ${name} is missing. Install Beckon again.`)
  const { dependencies = {} } = JSON.parse(readOrEmpty(manifest).toString())
  const needed = Object.keys(dependencies).filter((other) => other === 'bindings' || name === 'bindings')
  const runtime = /^(package\.json|[\w-]+\.js|lib[\\/].*|prebuilds[\\/].*|build[\\/]Release[\\/]better_sqlite3\.node)$/
  return [
    ...filesIn(dirname(manifest), join('node_modules', name), runtime),
    ...needed.flatMap((other) => driverFiles(other, realpathSync(manifest))),
  ]
}

/**
 * The relay runs from a copy, so deleting or rebuilding the clone does not break it. Stop it before making the copy.
 */
export function planRelayCopy(desk: Desk): Change | undefined {
  const { relay: folder } = desk.paths
  const parts = ['relay', 'web', 'cli'].flatMap((part) => filesIn(builtPath(`../${part}`), part))
  const files = new Map([...parts, ...driverFiles()])
  if ([...files].every(([name, source]) => readOrEmpty(join(folder, name)).equals(readOrEmpty(source))))
    return undefined
  return {
    summary: `${existsSync(folder) ? 'Replace the' : 'Keep a'} copy of the relay in ${shortPath(desk, folder)}`,
    make: () =>
      writingTo(folder, () => {
        const draft = `${folder}.partial`
        rmSync(draft, { recursive: true, force: true })
        for (const [name, source] of files) writeWhole(join(draft, name), readOrEmpty(source))
        writeWhole(join(draft, 'package.json'), '{ "private": true, "type": "module" }\n')
        replaceFolder(folder, draft)
      }),
  }
}

/** If it fails, the folder is as it was. A virus scanner can take seconds over a draft's files. */
export function replaceFolder(folder: string, draft: string, patienceMs = 20_000): void {
  const earlier = `${folder}.earlier`
  const move = (from: string, to: string): void => retryingRename(() => renameSync(from, to), patienceMs)
  const removeEarlier = (): void => rmSync(earlier, { recursive: true, force: true, maxRetries: 10 })
  removeEarlier()
  if (existsSync(folder)) move(folder, earlier)
  try {
    move(draft, folder)
  } catch (error) {
    if (existsSync(earlier)) move(earlier, folder)
    throw error
  }
  removeEarlier()
}

export function planAgentCopy(desk: Desk): Change | undefined {
  const [built, folder] = [builtPath('../cli'), dirname(desk.paths.agentScript)]
  if (isInstalled(built, desk.home)) return undefined
  return {
    summary: `Keep a copy of \`beckon\` in ${shortPath(desk, folder)}`,
    make: () => writingTo(folder, () => installCommand(built, desk.home)),
  }
}

const mark = 'Written by beckon-relay up.'

const commandFolder = ({ home }: Desk): string => join(home, '.local', 'bin')

/**
 * cmd.exe reads this file in the console's code page, so it must be ASCII, whatever the user's name. It has no block in
 * parentheses either, which a `)` in an argument would end.
 */
function batchFile({ home, node }: Desk, script: string): string {
  function named(path: string): string {
    const literal = (text: string): string => text.replaceAll('%', '%%')
    if (!path.startsWith(home + sep)) return literal(path)
    return `%~dp0..\\..${literal(path.slice(home.length)).replaceAll(sep, '\\')}`
  }
  const lines = [
    '@echo off',
    `rem ${mark}`,
    'setlocal',
    `set "_node=${/^[ -~]+$/.test(named(node)) ? named(node) : 'node'}"`,
    'if not exist "%_node%" set "_node=node"',
    `"%_node%" "${named(script)}" %*`,
  ]
  return `${lines.join('\r\n')}\r\n`
}

/** If Node has moved, the one on the PATH runs the command, so that `up` can still mend the rest. */
function commandScript(desk: Desk, script: string): string {
  const { platform, node } = desk
  if (platform === 'win32') return batchFile(desk, script)
  const quoted = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`
  return `#!/bin/sh\n# ${mark}\nnode=${quoted(node)}\n[ -x "$node" ] || node=node\nexec "$node" ${quoted(script)} "$@"\n`
}

/** A command of the same name that came another way, as from npm, is neither replaced nor hidden. */
export function planCommands(desk: Desk): Change | undefined {
  const folder = commandFolder(desk)
  const wanted = Object.entries({ beckon: desk.paths.agentScript, 'beckon-relay': desk.paths.relayScript })
    .map(([name, script]) => {
      const file = join(folder, desk.platform === 'win32' ? `${name}.cmd` : name)
      return { name, file, text: commandScript(desk, script) }
    })
    .filter(({ name, file, text }) => {
      const present = readOrEmpty(file).toString()
      return existsSync(file) ? present.includes(mark) && present !== text : findOnPath(desk, name).length === 0
    })
  if (wanted.length === 0) return undefined
  return {
    summary: `Put ${wanted.map(({ name }) => `\`${name}\``).join(' and ')} in ${shortPath(desk, folder)}`,
    make() {
      for (const { file, text } of wanted) writeWhole(file, text, 0o755)
    },
  }
}

export function pathAdvice(desk: Desk): string | undefined {
  const folder = commandFolder(desk)
  if (pathFolders(desk).includes(folder) || findOnPath(desk, 'beckon').length > 0) return undefined
  return desk.platform === 'win32'
    ? `To run \`beckon\` and \`beckon-relay\` by name, add ${folder} to your PATH.`
    : `To run \`beckon\` and \`beckon-relay\` by name, add this to your shell's profile: export PATH="$HOME/.local/bin:$PATH"`
}
