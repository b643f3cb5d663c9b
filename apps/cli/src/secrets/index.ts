export { createKeyPair, unseal } from './sealed.ts'
export { openVault } from './vault.ts'
