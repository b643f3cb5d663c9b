import { listingsOf } from '@beckon/contract/file-lines'
import fc from 'fast-check'
import { expect } from 'vitest'
import { fuzz } from './support.ts'

const linesFrom = (...lines) => fc.array(fc.constantFrom(...lines), { maxLength: 30 }).map((some) => some.join('\n'))

fuzz(
  'a damaged diff is shown as changes or as its text',
  fc.property(
    linesFrom(
      'diff --git a/a b/a',
      'diff --git "a/\\3',
      '--- a/a',
      '+++ b/a',
      '@@ -1 +1 @@',
      '@@ x',
      'diff --cc a',
      '@@@ -1 -0,0 +1 @@@',
      ' -c',
      '++d',
      '-a',
      '+b',
      '\\',
      '',
    ),
    (text) => {
      const listings = listingsOf({ name: 'a.diff', mediaType: 'text/x-diff' }, text)
      expect(listings.length).toBeGreaterThan(0)
      for (const { number } of listings.flatMap(({ lines }) => lines)) expect(number).toBeGreaterThan(0)
    },
  ),
)
