export { mountTelegram } from './routes.ts'
