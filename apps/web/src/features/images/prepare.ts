import { limits } from '@beckon/contract/limits'
import type { DraftImage, Language } from '../../app/index.ts'
import { decode } from './decode.ts'
import { withMarks } from './editor.tsx'
import { formatName } from './format-name.ts'
import { shrink } from './shrink.ts'
import { strings } from './strings.ts'

/** What a person added, fit to go in an answer: an image shrunk and with its marks painted on, and a file as it is. */
export async function prepare(bytes: Blob, { raw, name, marks }: DraftImage, language: Language): Promise<Blob> {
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
