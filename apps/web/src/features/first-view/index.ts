// The page's own script holds this feature, so it imports neither Preact nor the index of `app` or `ui`.
export { toggled } from './draw.ts'
export { type Begun, type FirstView, showFirstView, showNotLoaded } from './first-view.ts'
export { firstWords, presenceText } from './words.ts'
