import type { Client } from '@beckon/client'
import type { Note } from '@beckon/contract'
import { downloadAll } from './downloads.ts'
import type { Host } from './host.ts'
import { composeResult } from './result.ts'
import * as say from './result-text.ts'

/** A note as a hook gives it to a model. A hook has only text, so what is attached is saved and named by its path. */
export async function describeNote(client: Client, note: Note, saveFile: Host['saveFile']): Promise<string> {
  const time = { seconds: 10, signal: new AbortController().signal }
  const downloads = await downloadAll({ client, saveFile }, note.attachments, time)
  const section = { text: say.note(note, `A note from ${note.by}.`), downloads }
  const [first] = (await composeResult([section], saveFile, 0)).content
  return first?.type === 'text' ? first.text : section.text
}
