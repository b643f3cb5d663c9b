import { parse } from '@beckon/markdown/parse'
import { paginate } from './pages.ts'

// Pages travel as JSON, so that the page pays for each one as it shows it and not for all of them at once.
addEventListener('message', ({ data }: MessageEvent<string>) => {
  postMessage(paginate(parse(data)).map((page) => JSON.stringify(page)))
})
