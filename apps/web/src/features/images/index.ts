import type { App, DraftImage } from '../../app/index.ts'
import { lazy } from '../../ui/index.ts'
import { strings } from './strings.ts'

export { ImageButtons } from './image-buttons.tsx'

export const Gallery = lazy(async () => (await import('./gallery.tsx')).Gallery)
export const ImageTray = lazy(async () => (await import('./image-tray.tsx')).ImageTray)

export function prepareImage({ language }: App): (bytes: Blob, image: DraftImage) => Promise<Blob> {
  return async (bytes, image) => {
    const loaded = await import('./prepare.ts').catch(() => null)
    if (!loaded) throw new Error(strings[language.peek()].notLoaded)
    return loaded.prepare(bytes, image, language.peek())
  }
}
