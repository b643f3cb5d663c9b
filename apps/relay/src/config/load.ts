import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { type Environment, userDirectories } from './environment.ts'
import { readSetting } from './kinds.ts'
import type { FileSettings } from './read-file.ts'
import { configFrom, type NamedSetting, type RelayConfig, type SettingName } from './settings.ts'

export type LoadedConfig = {
  config: RelayConfig
  /** The flag, variable or line of the file that each value came from. One that is left out has its default. */
  sources: Map<SettingName, string>
  /** The file that was read, or the place for one. */
  file: { path: string; exists: boolean }
}

/** A flag beats a variable, which beats the file. An empty variable counts as unset, as Compose passes those on. */
export async function loadConfig(
  flags: Record<string, unknown>,
  environment: Environment,
  { ignore }: { ignore?: string } = {},
): Promise<LoadedConfig> {
  const { variables, cwd, home } = environment
  const file = findConfigFile(flags, environment, ignore)
  const inFile: FileSettings = file.exists ? (await import('./read-file.ts')).readConfigFile(file.path) : new Map()

  function choose(setting: NamedSetting): { value: unknown; source: string; relativeTo: string } | undefined {
    const [input, source] =
      flags[setting.name] === undefined
        ? [variables[setting.variable]?.trim() || undefined, setting.variable]
        : [flags[setting.name], setting.flag]
    if (input !== undefined) return { value: readSetting(setting, input, () => source), source, relativeTo: cwd }
    const entry = inFile.get(setting.name)
    return entry && { value: entry.value, source: `${file.path}:${entry.line}`, relativeTo: dirname(file.path) }
  }

  const sources: LoadedConfig['sources'] = new Map()
  const config = configFrom((setting) => {
    const chosen = choose(setting)
    if (chosen) sources.set(setting.name, chosen.source)
    if (setting.name !== 'dataDir') return chosen ? chosen.value : setting.default
    return chosen ? resolvePath(String(chosen.value), chosen.relativeTo, home) : userDirectories(environment).data
  })
  return { config, sources, file }
}

function findConfigFile(
  flags: Record<string, unknown>,
  environment: Environment,
  ignore?: string,
): LoadedConfig['file'] {
  const named = flags.config ?? environment.variables.BECKON_CONFIG
  // A file that was named and is missing must fail when it is read, not pass for no file.
  if (named) return { path: resolvePath(String(named), environment.cwd, environment.home), exists: true }
  const local = join(environment.cwd, 'config.jsonc')
  const path = local !== ignore && existsSync(local) ? local : join(userDirectories(environment).config, 'config.jsonc')
  return { path, exists: existsSync(path) }
}

function resolvePath(path: string, relativeTo: string, home: string): string {
  return /^~($|[/\\])/.test(path) ? join(home, path.slice(1)) : resolve(relativeTo, path)
}
