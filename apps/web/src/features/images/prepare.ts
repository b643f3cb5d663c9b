import { limits } from '@beckon/contract/limits'
import type { DraftImage, Language } from '../../app/index.ts'
import { decode } from './decode.ts'
import { withMarks } from './editor.tsx'
import { formatName } from './format-name.ts'
import { shrink } from './shrink.ts'
import { strings } from './strings.ts'

/** A file, or an image with its marks painted on, as an image that can go in an answer. */
export async function prepare(bytes: Blob, { raw, marks }: DraftImage, language: Language): Promise<Blob> {
  // A dropped folder has no bytes to read.
  const format = await formatName(bytes).catch(() => null)
  const picture = await decode(bytes).catch(() => {
    throw new Error(strings[language].undecodable(raw ?? '', format))
  })
  const photograph = format === 'JPEG' || format === 'HEIC'
  return marks ? shrink(withMarks(picture, marks, limits.answerImagePixels)) : shrink(picture, { photograph })
}
