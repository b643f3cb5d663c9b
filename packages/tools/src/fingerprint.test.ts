import { expect, test } from 'vitest'
import { readAskArguments } from './arguments.ts'
import { fingerprintOf } from './fingerprint.ts'

const everything = {
  to: 'ops',
  placeholder: 'Why?',
  multiple: true,
  predefined_options: ['是', { label: 'No', description: 'Wait', recommended: true }],
  message_images: ['shot.png'],
  title: 'Deploy',
  message: 'Ship "it"?\n',
}

// The released shim computed these. If one changes, a newer shim asks again what an older one has asked.
test.each([
  [undefined, { message: 'Ship it?' }, [], '47DEQpj8HBSa-_TI0bvZnEXtryqJGQM47Ab16p1-JruHPGv9hNnmpbmlnFo'],
  [
    '/srv/shop',
    everything,
    [{ source: 'shot.png', bytes: Uint8Array.of(1, 2, 3) }],
    '58fqC6Q1_TEOBqgSlhHZNk6bq1Wep1Utaa04eLuILOyTU4GB-Dev36DzM44',
  ],
])('a fingerprint stays as it was released, in the directory %s', (directory, given, images, fingerprint) => {
  expect(fingerprintOf(directory, readAskArguments(given).content, images)).toBe(fingerprint)
})
