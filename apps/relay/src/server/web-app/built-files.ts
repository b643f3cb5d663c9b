import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { join, sep } from 'node:path'
import { getMimeType } from 'hono/utils/mime'

/** In order of preference. The build writes the compressed copies beside each text file. */
const suffixes = { br: '.br', gzip: '.gz', identity: '' }
type Encoding = keyof typeof suffixes

export type BuiltFile = {
  path: string
  mediaType: string
  compressed: boolean
  read(encoding: Encoding): Promise<{ bytes: Uint8Array<ArrayBuffer>; etag: string }>
}

/** The app's files by URL path. A request only ever looks a name up here, so it cannot name any other file. */
export async function listBuiltFiles(directory: string): Promise<Map<string, BuiltFile>> {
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

export function chooseEncoding({ compressed }: BuiltFile, acceptEncoding = ''): Encoding {
  const accepted = acceptEncoding
    .split(',')
    .filter((entry) => !/;\s*q=0(\.0*)?\s*$/.test(entry))
    .map((entry) => entry.split(';')[0]?.trim().toLowerCase())
  return (compressed && (['br', 'gzip'] as const).find((encoding) => accepted.includes(encoding))) || 'identity'
}
