/** The package ships no types, and the published ones describe its previous major version. */
declare module 'web-push' {
  export function encrypt(p256dh: string, auth: string, payload: string, encoding: 'aes128gcm'): { cipherText: Buffer }
}
