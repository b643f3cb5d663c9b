// The page runs this small script while the app's own is still on its way, so the question is fetched meanwhile.
import type { Question } from '@beckon/contract'
import { isProse } from '@beckon/markdown/prose'
import { readAhead, readGrant } from './app/read-ahead.ts'

const grant = readGrant()
const ahead = readAhead(grant)

const [question] = ahead.values()

question
  ?.then((response): Promise<Partial<Question>> => response.json())
  .then(({ message = '' }) => (isProse(message) ? null : import('@beckon/markdown/parser')))
  // The app meets the same failure, and says so.
  .catch(() => {})

void import('./shell/show-app.tsx').then(({ showApp }) => showApp({ grant, ahead }))
