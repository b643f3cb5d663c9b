import { limits } from '@beckon/contract/limits'
import type { DraftImage, Language } from '../../app/index.ts'
import { type Picture, withMarks } from './annotator/paint.ts'
import { decode, formatName } from './decode.ts'
import { strings } from './strings.ts'

/** What a person added, fit to go in an answer: an image shrunk and with its marks painted on, and a file as it is. */
export async function prepareImage(bytes: Blob, { raw, name, marks }: DraftImage, language: Language): Promise<Blob> {
  if (name !== undefined) {
    // A copy, since the file on disk may change before Send. A dropped folder has no bytes to read.
    const copy = await bytes.arrayBuffer().catch(() => null)
    if (!copy) throw new Error(strings[language].unreadable(name))
    return new Blob([copy])
  }
  const format = await formatName(bytes).catch(() => null)
  const picture = await decode(bytes).catch(() => {
    throw new Error(strings[language].undecodable(raw ?? '', format))
  })
  const photograph = format === 'JPEG' || format === 'HEIC'
  return marks ? shrink(withMarks(picture, marks, limits.answerImagePixels)) : shrink(picture, { photograph })
}

type Encoding = { type: 'image/png' | 'image/jpeg'; quality?: number }

const jpegs = [0.9, 0.75, 0.6].map((quality): Encoding => ({ type: 'image/jpeg', quality }))

/**
 * Encodes a picture within the limits of an answer's image. Only pixels pass through a canvas, so a photograph's
 * location stays behind. PNG keeps a screenshot's text sharp, and is tried first for anything but a photograph.
 */
async function shrink(picture: Picture, { photograph = false } = {}): Promise<Blob> {
  let encodings: Encoding[] = photograph ? jpegs : [{ type: 'image/png' }, ...jpegs]
  let scale = Math.min(1, limits.answerImagePixels / Math.max(picture.width, picture.height))
  for (; ; scale *= 0.75) {
    for (const encoding of encodings) {
      const blob = await encode(picture, scale, encoding)
      if (blob.size <= limits.answerImageBytes) return blob
    }
    encodings = jpegs
  }
}

async function encode(picture: Picture, scale: number, { type, quality }: Encoding): Promise<Blob> {
  const canvas = document.createElement('canvas')
  canvas.width = Math.max(1, Math.round(picture.width * scale))
  canvas.height = Math.max(1, Math.round(picture.height * scale))
  const context = canvas.getContext('2d')
  if (!context) throw new Error('The browser has no memory left for a canvas')
  if (type === 'image/jpeg') {
    // JPEG would turn whatever is transparent black.
    context.fillStyle = '#fff'
    context.fillRect(0, 0, canvas.width, canvas.height)
  }
  context.imageSmoothingQuality = 'high'
  context.drawImage(picture.source, 0, 0, canvas.width, canvas.height)
  const blob = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, type, quality))
  // Safari counts a canvas against a small total until it is emptied.
  canvas.width = 0
  if (!blob) throw new Error('The browser cannot encode this image')
  return blob
}
