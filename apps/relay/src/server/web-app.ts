// Serves the app's built files.

import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { join, sep } from 'node:path'
import type { Context } from 'hono'
import { getMimeType } from 'hono/utils/mime'
import type { Platform } from '../platform/platform.ts'

/** Paths that programs probe, for which the app's page would be a wrong answer. */
const notAPage = /^\/(api|assets|\.well-known|mcp|healthz|metrics)(\/|$)|^\/[^/]*\.\w+$/

/** A hosted client opens these in a popup, and takes one that is cut from its opener for a refusal. */
const popupPages = ['/authorize', '/sso']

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
    ...securityHeaders(file, context.req.path),
    'Content-Type': file.mediaType,
    ...(encoding === 'identity' ? {} : { 'Content-Encoding': encoding }),
  })
}

/** In order of preference. The build writes the compressed copies beside each text file. */
const suffixes = { br: '.br', gzip: '.gz', identity: '' }
type Encoding = keyof typeof suffixes

type BuiltFile = {
  path: string
  mediaType: string
  compressed: boolean
  read(encoding: Encoding): Promise<{ bytes: Uint8Array<ArrayBuffer>; etag: string }>
}

/** The app's files by URL path. A request only ever looks a name up here, so it cannot name any other file. */
async function listBuiltFiles(directory: string): Promise<Map<string, BuiltFile>> {
  const names = new Set(existsSync(directory) ? await readdir(directory, { recursive: true }) : [])
  const files = new Map<string, BuiltFile>()
  for (const name of names) {
    const mediaType = getMimeType(name)
    if (!mediaType || name.endsWith(suffixes.gzip)) continue
    const path = `/${name.replaceAll(sep, '/')}`
    files.set(path, {
      path,
      mediaType,
      compressed: names.has(name + suffixes.br) && names.has(name + suffixes.gzip),
      async read(encoding) {
        const bytes = await readFile(join(directory, name + suffixes[encoding]))
        return { bytes, etag: `"${createHash('sha1').update(bytes).digest('base64url').slice(0, 16)}"` }
      },
    })
  }
  return files
}

function chooseEncoding({ compressed }: BuiltFile, acceptEncoding = ''): Encoding {
  const accepted = acceptEncoding
    .split(',')
    .filter((entry) => !/;\s*q=0(\.0*)?\s*$/.test(entry))
    .map((entry) => entry.split(';')[0]?.trim().toLowerCase())
  return (compressed && (['br', 'gzip'] as const).find((encoding) => accepted.includes(encoding))) || 'identity'
}

/** Nothing inline and nothing from another origin, so an agent's text can neither run nor call out. */
const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob: data:",
  "font-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ')

function securityHeaders({ mediaType }: BuiltFile, path: string): Record<string, string> {
  const always = { 'X-Content-Type-Options': 'nosniff' }
  // A worker takes its policy from its own script's response.
  if (/javascript|svg/.test(mediaType)) return { ...always, 'Content-Security-Policy': policy }
  if (!mediaType.startsWith('text/html')) return always
  return {
    ...always,
    'Content-Security-Policy': policy,
    'Cross-Origin-Opener-Policy': popupPages.includes(path) ? 'unsafe-none' : 'same-origin',
    'Permissions-Policy': 'camera=(self), display-capture=(self), geolocation=(), microphone=()',
    // `no-referrer` would make some browsers send `Origin: null`, which the relay refuses.
    'Referrer-Policy': 'same-origin',
    'X-Frame-Options': 'DENY',
  }
}
