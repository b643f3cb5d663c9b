const publicBarkServer = 'https://api.day.app'

type BarkAddress = {
  /** With any path prefix and Basic credentials, and no trailing slash. */
  server: string
  key: string
  /** What the pasted URL set, such as `sound`. */
  query: URLSearchParams
}

const keyLike = /^[\w-]+$/
const generatedKey = /^[A-Za-z0-9]{22}$/
const barkRoutes = new Set(['mcp', 'push'])

/**
 * Reads whatever the Bark app lets a person copy: a bare key, or a URL with or without sample text after the key.
 * With `givenKey`, `pasted` is the server. Gives undefined if there is no key or no URL in it.
 */
export function parseBarkUrl(pasted: string, givenKey?: string): BarkAddress | undefined {
  const text = pasted.trim()
  if (!givenKey && keyLike.test(text)) return { server: publicBarkServer, key: text, query: new URLSearchParams() }
  const url = parseWebUrl(text)
  if (!url) return undefined

  const segments = url.pathname.split('/').filter(Boolean)
  const known = givenKey?.trim() || url.searchParams.get('device_key')
  const at = known ? segments.indexOf(known) : guessKeyPosition(url, segments)
  const key = known || segments[at]
  if (!key) return undefined

  const prefix = at < 0 ? segments : segments.slice(0, at)
  if (barkRoutes.has(prefix.at(-1) ?? '')) prefix.pop()
  const credentials = url.username ? `${url.username}:${url.password}@` : ''
  return { server: [`${url.protocol}//${credentials}${url.host}`, ...prefix].join('/'), key, query: url.searchParams }
}

/** A self-hosted server may have a path prefix and any key, so there the longest word is only a guess. */
function guessKeyPosition(url: URL, segments: string[]): number {
  const candidates = segments.filter((segment) => keyLike.test(segment) && !barkRoutes.has(segment))
  const key =
    url.origin === publicBarkServer
      ? candidates[0]
      : (candidates.find((segment) => generatedKey.test(segment)) ?? candidates.sort((a, b) => b.length - a.length)[0])
  return key ? segments.indexOf(key) : -1
}

/** An HTTP or HTTPS URL as a person pastes it, which may lack its scheme. */
export function parseWebUrl(pasted: string): URL | undefined {
  const text = pasted.trim()
  try {
    const url = new URL(/^[a-z][\w+.-]*:\/\//i.test(text) || !/^[^/]*[.:]/.test(text) ? text : `https://${text}`)
    return url.protocol === 'https:' || url.protocol === 'http:' ? url : undefined
  } catch {
    return undefined
  }
}
