export { mountSettings, type SettingsChanges } from './routes.ts'
export { readSettings, writeSettings } from './store.ts'
