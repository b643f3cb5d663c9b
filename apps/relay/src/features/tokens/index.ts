export { mountDeviceFlow } from './device-routes.ts'
export { mountOAuth, type OAuth } from './oauth-routes.ts'
export { mountTokens } from './routes.ts'
export { createToken, tokenTerms } from './service.ts'
