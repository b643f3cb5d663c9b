import { lazy } from '../../ui/index.ts'

// Adding, showing and preparing an attachment come with the app, since the network may be gone by the time one is added.
export { ImageButtons } from './image-buttons.tsx'
export { ImageTray } from './image-tray.tsx'
export { prepareImage } from './prepare.ts'

export const Gallery = lazy(async () => (await import('./gallery.tsx')).Gallery)
