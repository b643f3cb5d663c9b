export { forAgent, mountSettings, type SettingsChanges } from './routes.ts'
export { readSettings, writeSettings } from './store.ts'
