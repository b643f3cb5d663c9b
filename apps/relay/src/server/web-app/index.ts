import type { Context } from 'hono'
import type { Platform } from '../../platform/platform.ts'
import { type BuiltFile, chooseEncoding, listBuiltFiles } from './built-files.ts'
import { securityHeaders } from './security-headers.ts'

/** Paths that programs probe, for which the app's page would be a wrong answer. */
const notAPage = /^\/(api|assets|\.well-known|mcp|healthz|metrics)(\/|$)|^\/[^/]*\.\w+$/

/** Gives the function that serves the app's files and pages, and nothing for any other request. */
export async function createWebApp({ assets }: Platform): Promise<(context: Context) => Promise<Response> | undefined> {
  const files = await listBuiltFiles(assets.web)

  return (context) => {
    const { method, path } = context.req
    if (method !== 'GET' && method !== 'HEAD') return undefined
    const file = files.get(path) ?? (notAPage.test(path) ? undefined : files.get('/index.html'))
    return file && send(context, file)
  }
}

async function send(context: Context, file: BuiltFile): Promise<Response> {
  const encoding = chooseEncoding(file, context.req.header('accept-encoding'))
  const { bytes, etag } = await file.read(encoding)
  const hashed = file.path.startsWith('/assets/')
  const headers = {
    'Cache-Control': hashed ? 'public, max-age=31536000, immutable' : 'no-cache',
    ETag: etag,
    Vary: 'Accept-Encoding',
  }
  if (context.req.header('if-none-match')?.includes(etag)) return context.body(null, 304, headers)
  return context.body(bytes, 200, {
    ...headers,
    ...securityHeaders(file),
    'Content-Type': file.mediaType,
    ...(encoding === 'identity' ? {} : { 'Content-Encoding': encoding }),
  })
}
