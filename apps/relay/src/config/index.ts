export { type Environment, readEnvironment, userDirectories } from './environment.ts'
export { type LoadedConfig, loadConfig } from './load.ts'
export { defaultConfig, type NamedSetting, type RelayConfig, type SettingName, settingList } from './settings.ts'
