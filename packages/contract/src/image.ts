import { imageDimensionsFromData } from 'image-dimensions'

export type ImageHeader = { mediaType: string; width: number | null; height: number | null }

const rasterSignatures: Record<string, RegExp> = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
}

/** Knows PNG, JPEG, GIF, WebP and SVG by their leading bytes. Anything else, or a broken header, gives null. */
export function readImageHeader(bytes: Uint8Array): ImageHeader | null {
  const start = Array.from(bytes.subarray(0, 12), (byte) => byte.toString(16).padStart(2, '0')).join('')
  const mediaType = Object.entries(rasterSignatures).find(([, signature]) => signature.test(start))?.[0]
  if (!mediaType) return isSvg(bytes) ? { mediaType: 'image/svg+xml', width: null, height: null } : null
  const size = imageDimensionsFromData(bytes)
  if (!size || `image/${size.type}` !== mediaType || !isPlausibleSide(size.width) || !isPlausibleSide(size.height))
    return null
  return { mediaType, width: size.width, height: size.height }
}

const isPlausibleSide = (pixels: number): boolean => pixels > 0 && pixels < 2 ** 31

/** The root element must be `svg`: an HTML page or a source file that merely holds one is no image. */
function isSvg(bytes: Uint8Array): boolean {
  const head = new TextDecoder().decode(bytes.subarray(0, 16_384))
  const prologue = /\s*(?:<\?[\s\S]*?\?>|<!--[\s\S]*?-->|<!DOCTYPE\s+svg[^>[]*(?:\[[^\]]*\]\s*)?>)/y
  let end = 0
  while (prologue.test(head)) end = prologue.lastIndex
  return /^<svg[\s>/]/.test(head.slice(end).trimStart())
}
