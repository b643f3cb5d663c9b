import { lazy } from '../../ui/index.ts'

export const Passkeys = lazy(async () => (await import('./passkeys.tsx')).Passkeys)
export const PasskeyOffer = lazy(async () => (await import('./passkeys.tsx')).PasskeyOffer, { optional: true })
export const PasskeySignIn = lazy(async () => (await import('./passkeys.tsx')).PasskeySignIn, { optional: true })
