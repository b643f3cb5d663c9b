import { expect, test } from 'vitest'
import { readAskArguments } from './arguments.ts'
import { createHandle, fingerprintOf, readHandle } from './open-question.ts'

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

import fc from 'fast-check'

test('every handle of a question differs, and names it however a model quotes it', () => {
  const property = fc.property(fc.stringMatching(/^[\w-]{1,64}$/), (id) => {
    const handle = createHandle(id)
    expect(createHandle(id)).not.toBe(handle)
    for (const copied of [handle, ` ${handle}\n`, `"${handle}"`, `resume="${handle}"`, `\`resume="${handle}"\`.`]) {
      expect(readHandle(copied)).toBe(id)
    }
  })
  fc.assert(property, { seed: 3 })
})

test('other text names no question, or one whose id is safe in a path', () => {
  for (const text of ['not-a-handle', 'true', '../agent.00', 'a/b.00']) expect(readHandle(text)).toBeUndefined()
  const text = fc.string({ unit: fc.constantFrom(...'ab1./"\' =\n\0', 'resume') })
  fc.assert(
    fc.property(text, (given) => /^[\w-]+$/.test(readHandle(given) ?? 'none')),
    { seed: 3, numRuns: 2_000 },
  )
})
