import { limits } from '@beckon/contract/limits'
import type { Picture } from './annotator/paint.ts'

/** The browser turns a photograph upright as it decodes it, so its orientation tag must not be applied again. */
export async function decode(blob: Blob): Promise<Picture> {
  const isSvg = (await formatName(blob)) === 'SVG'
  const { url, release } = await imageUrl(isSvg ? new Blob([blob], { type: 'image/svg+xml' }) : blob)
  const source = new Image()
  try {
    await new Promise((resolve, reject) => {
      source.onload = resolve
      source.onerror = () => reject(new Error('The browser cannot decode this image'))
      source.src = url
    })
  } finally {
    release()
  }
  // An SVG may state no size, and its stated one is seldom as much detail as it holds.
  const [width, height] = [source.naturalWidth || 300, source.naturalHeight || 150]
  const scale = isSvg ? limits.answerImagePixels / Math.max(width, height) : 1
  return { source, width: Math.ceil(width * scale), height: Math.ceil(height * scale) }
}

type ImageUrl = { url: string; release: () => void }

/**
 * An address for an `<img>`. SVG gets a `data:` one, which has no origin: opened in a tab of its own,
 * a `blob:` address would be a document of the app's.
 */
async function imageUrl(blob: Blob): Promise<ImageUrl> {
  if (!blob.type.startsWith('image/svg')) {
    const url = URL.createObjectURL(blob)
    return { url, release: () => URL.revokeObjectURL(url) }
  }
  const reader = new FileReader()
  await new Promise((resolve, reject) => {
    reader.onload = resolve
    reader.onerror = reject
    reader.readAsDataURL(blob)
  })
  return { url: String(reader.result), release: () => {} }
}

const signatures: [name: string, start: RegExp][] = [
  ['PNG', /^.PNG/s],
  ['JPEG', /^\xff\xd8\xff/],
  ['GIF', /^GIF8/],
  ['WebP', /^RIFF.{4}WEBP/s],
  ['AVIF', /^.{4}ftyp(?:avi[fs]|mif1.*avif)/s],
  ['HEIC', /^.{4}ftyp(?:he[iv][cxms]|m[is]f1)/s],
  ['TIFF', /^(?:II\*\0|MM\0\*)/],
  ['JPEG XL', /^(?:\xff\n|.{4}JXL )/s],
  ['BMP', /^BM.{4}\0{4}/s],
  ['PSD', /^8BPS/],
  ['PDF', /^%PDF/],
  ['SVG', /^(?:\xef\xbb\xbf)?\s*(?:<[?!].*)?<svg[\s>]/s],
]

/** Goes by the leading bytes first, because phones and chat apps often leave a file with another format's name. */
export async function formatName(file: Blob & { name?: string }): Promise<string | null> {
  const start = String.fromCharCode(...new Uint8Array(await file.slice(0, 1024).arrayBuffer()))
  const known = signatures.find(([, signature]) => signature.test(start))?.[0]
  const claimed = /\.(\w{1,8})$/.exec(file.name ?? '')?.[1] ?? /\/(?:x-)?(\w+)/.exec(file.type)?.[1]
  return known ?? claimed?.toUpperCase() ?? null
}
