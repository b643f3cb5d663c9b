import { type App, draftKeys, hasWriting, noteDraftPrefix, readWritten } from '../../app/index.ts'

/** The text of each note that was written and not sent, by its run's id. */
export function unsentNotes(storage: App['storage']): Map<string, string> {
  const keys = draftKeys(storage).filter((key) => key.startsWith(noteDraftPrefix) && hasWriting(storage, key))
  return new Map(keys.map((key) => [key.slice(noteDraftPrefix.length), readWritten(storage, key).text]))
}
