import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { pageFile, withCurrentReference } from './configuration-page.ts'

test('the reference page lists the settings as they are (else run `npm run docs:generate`)', () => {
  const page = readFileSync(pageFile, 'utf8')
  // The formatter pads the tables.
  const unpadded = (text) => text.replace(/ *\| */g, '|').replace(/\|-+/g, '|-')
  expect(unpadded(page)).toBe(unpadded(withCurrentReference(page)))
  expect(page).toContain('`BECKON_PUBLIC_URL`')
})
