import { mkdirSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { runProgram } from '../../support/relay-process.ts'
import type { Build } from '../build.ts'
import { fieldsOf } from './schemas.ts'
import type { Parts, Surface } from './snapshot.ts'

/** Both programs' commands, flags, settings and variables. `home` is a temporary directory. */
export async function describeCommands(build: Build, home: string): Promise<Surface> {
  const runner =
    (program: string) =>
    async (args: string[], env = {}) => {
      const { stdout, stderr } = await runProgram(program, args, { cwd: home, env: { HOME: home, PATH: '', ...env } })
      return stdout + stderr
    }
  const [cli, relay] = [runner(build.cli), runner(build.relay)]
  const schema = JSON.parse(await relay(['config', '--schema']))
  return {
    ...(await walkHelp(cli, [basename(build.cli, '.js')])),
    ...(await walkHelp(relay, [basename(build.relay, '.js')])),
    'config.jsonc': fieldsOf(schema, { name: 'settings' }),
    'variables of beckon-relay': await relayVariables(relay, schema.properties, home),
    'variables of beckon setup': await setupVariables(cli, home),
  }
}

async function walkHelp(run, words: string[]): Promise<Surface> {
  const help = await run([...words.slice(1), '--help'])
  const section = (title) =>
    Array.from(help.matchAll(new RegExp(`^${title}:\\n((?: .*\\n)+)`, 'gm')), ([, lines]) => lines).join('')
  const firstWords = (title) => section(title).match(/(?<=^ {2})[\w-]+/gm) ?? []
  const parts: Parts = {}

  const positionals = help.split('\n')[0].match(/[<[](?!options|command)/g) ?? []
  for (const [index, bracket] of positionals.entries()) {
    parts[`argument ${index + 1}`] = bracket === '<' ? ['required'] : []
  }
  for (const [, flags, value] of help.matchAll(/^ {2}(-[\w-]+(?:, -[\w-]+)*)(?: ([<[]))?/gm)) {
    const forms = { '<': ['with a value'], '[': ['with a value', 'alone'] }[value] ?? ['alone']
    for (const flag of flags.split(', ')) parts[flag] = forms
  }
  for (const code of firstWords('Exit codes')) parts[`exit code ${code}`] = []
  const clients = section('Clients').replace(/^ {2}\w+/gm, '')
  for (const client of clients.match(/[\w-]+/g) ?? []) parts[`client ${client}`] = []

  const commands = firstWords('Commands.*').filter((name) => name !== 'help')
  const below = await Promise.all(commands.map((name) => walkHelp(run, [...words, name])))
  return Object.assign({ [words.join(' ')]: parts }, ...below)
}

const present = (names: string[]): Parts => Object.fromEntries(names.map((name) => [name, []]))

/** A variable counts if `config` names it: as the source of a value, or as holding a bad one. */
async function relayVariables(run, { $schema: _, ...settings }, home: string): Promise<Parts> {
  const defaults = {}
  const others = []
  for (const [key, setting] of Object.entries(settings)) {
    const variable = `BECKON_${key.toUpperCase()}`
    if (setting.default === undefined) others.push({ [variable]: 'x' })
    else defaults[variable] = String(setting.default) || 'none'
  }
  const named = [defaults, ...others].map(async (env) => {
    const words = (await run(['config'], env)).split(/\W+/)
    return Object.keys(env).filter((variable) => words.includes(variable))
  })
  const followed = [['BECKON_CONFIG'], ['XDG_CONFIG_HOME', 'XDG_DATA_HOME']].map((variables) =>
    pathsFollowed(run, ['config'], variables, home),
  )
  return present((await Promise.all([...named, ...followed])).flat())
}

async function setupVariables(run, home: string): Promise<Parts> {
  const folders = { CLAUDE_CONFIG_DIR: '', CODEX_HOME: '', GEMINI_CLI_HOME: '.gemini', XDG_CONFIG_HOME: 'opencode' }
  for (const [variable, folder] of Object.entries(folders)) {
    mkdirSync(join(home, `at-${variable}`, folder), { recursive: true })
  }
  writeFileSync(join(home, 'at-GEMINI_CLI_HOME/.gemini/settings.json'), '{}')
  return present(await pathsFollowed(run, ['setup', '--dry-run'], Object.keys(folders), home))
}

/** Points each variable at a path of its own, and gives those whose path the command prints. */
async function pathsFollowed(run, args: string[], variables: string[], home: string): Promise<string[]> {
  const output = await run(args, Object.fromEntries(variables.map((name) => [name, join(home, `at-${name}`)])))
  return variables.filter((name) => output.includes(`at-${name}`))
}
