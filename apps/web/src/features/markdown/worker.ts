import { parse } from '@beckon/markdown/parse'
import { paginate } from './pages.ts'

// Pages are sent as JSON strings, so that the app decodes each as it shows it, and not all of them at once.
addEventListener('message', ({ data }: MessageEvent<string>) => {
  postMessage(paginate(parse(data)).map((page) => JSON.stringify(page)))
})
