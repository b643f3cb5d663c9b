export { parse, unformatted } from '@beckon/markdown/parse'
export { excerpt } from '@beckon/markdown/plain-text'
