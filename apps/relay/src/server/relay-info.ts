import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { protocol, version } from '@beckon/contract'
import { etag } from 'hono/etag'
import { RelayError } from '../platform/errors.ts'
import type { Platform } from '../platform/platform.ts'
import { describeApi } from './openapi.ts'

export function mountRelayInfo({ router, config }: Platform): void {
  let document: string | undefined
  router.handle('GET /relay', () => ({
    name: 'beckon' as const,
    version,
    publicUrl: config.publicUrl,
    protocol,
    features: ['forms', 'approvals', 'recipients', 'files', 'fromClient'],
  }))
  router.handle('GET /openapi.json', ({ context }) => {
    document ??= JSON.stringify(describeApi())
    return context.body(document, 200, { 'Content-Type': 'application/json' })
  })
}

type AgentPackage = { bytes: Buffer<ArrayBuffer>; tag: string }

/** Serves the `beckon` command that matches this relay. It holds no secret, and npm sends no credential. */
export function mountAgentPackage({ http, assets }: Platform): void {
  // Read and hashed once, since anyone may ask for it as often as they like.
  let loading: Promise<AgentPackage> | undefined
  async function load(): Promise<AgentPackage> {
    const bytes = await readFile(assets.agentPackage)
    return { bytes, tag: `"${createHash('sha256').update(bytes).digest('base64url')}"` }
  }

  http.get('/beckon.tgz', etag(), async (context) => {
    loading ??= load()
    const { bytes, tag } = await loading.catch((cause: unknown) => {
      loading = undefined
      const message = 'This relay was built without its agent package. Run "npm run build" where it is installed.'
      throw new RelayError('not_found', message, { cause })
    })
    // The address stays the same across upgrades, so npm must ask again before it uses its cached copy.
    return context.body(bytes, 200, { 'content-type': 'application/gzip', 'cache-control': 'no-cache', etag: tag })
  })
}
