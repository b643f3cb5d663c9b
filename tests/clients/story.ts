import { expect } from 'vitest'

export const failingCommand = 'echo one; echo DB_PASSWORD=hunter2 >&2; exit 3'

/** The step with words before it. */
export const afterWords = (step) => ({ ...step, first: 'Trying it.\n\nWith API_TOKEN=hunter2 set.' })

/** What `phone.story()` has for `afterWords` with `failingCommand`. */
export const wordsAndFailure = [
  ['words', 'Trying it.\n\nWith API_TOKEN=••• set.'],
  // A client may read the two streams from two pipes, in either order.
  ['failed', expect.stringMatching(/(one\nDB_PASSWORD=•••|DB_PASSWORD=•••\none)$/)],
]

export const inTwoHours = () => (Math.floor(Date.now() / 1000) + 7200) * 1000
