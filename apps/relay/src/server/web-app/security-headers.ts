import type { BuiltFile } from './built-files.ts'

/** Nothing inline and nothing from another origin, so an agent's text can neither run nor call out. */
const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' blob: data:",
  "font-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  "frame-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ')

/** The one page that the app may frame. It is empty, and states the rest of its policy itself. */
const diagramFrame = /^\/assets\/on-demand\/diagram-frame-[\w-]+\.html$/

export function securityHeaders({ path, mediaType }: BuiltFile): Record<string, string> {
  const always = { 'X-Content-Type-Options': 'nosniff' }
  if (diagramFrame.test(path)) return { ...always, 'Content-Security-Policy': "frame-ancestors 'self'" }
  // A worker takes its policy from its own script's response.
  if (/javascript|svg/.test(mediaType)) return { ...always, 'Content-Security-Policy': policy }
  if (!mediaType.startsWith('text/html')) return always
  return {
    ...always,
    'Content-Security-Policy': policy,
    'Cross-Origin-Opener-Policy': 'same-origin',
    'Permissions-Policy': 'camera=(self), display-capture=(self), geolocation=(), microphone=()',
    // `no-referrer` would make some browsers send `Origin: null`, which the relay refuses.
    'Referrer-Policy': 'same-origin',
    'X-Frame-Options': 'DENY',
  }
}
