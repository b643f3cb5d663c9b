import { type Api, loadPasskey } from '../../app/index.ts'

/** Why this page cannot use passkeys, if it cannot. */
export function obstacle(): 'loopback' | 'bareAddress' | 'plainHttp' | 'browser' | undefined {
  const { hostname } = location
  if (hostname === '127.0.0.1' || hostname === '[::1]') return 'loopback'
  if (/^[\d.]+$|^\[/.test(hostname)) return 'bareAddress'
  if (!isSecureContext) return 'plainHttp'
  return 'PublicKeyCredential' in window ? undefined : 'browser'
}

export async function addPasskey(api: Api, { name, password }: { name?: string; password?: string }): Promise<void> {
  const { createPasskey } = await loadPasskey()
  const made = await createPasskey(await api.call('POST /me/passkeys/options', { body: { password } }))
  await api.call('POST /me/passkeys', { body: { ...made, name } })
}
