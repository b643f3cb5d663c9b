// What the app fetches on demand, in one piece.
export { parse, unformatted } from './parse.ts'
export { excerpt } from './plain-text.ts'
