import fc from 'fast-check'
import { test } from 'vitest'

const long = process.env.SUITE === 'fuzz'
const seed = Number(process.env.FUZZ_SEED ?? (long ? Date.now() % 2 ** 31 : 1))
const seconds = Number(process.env.FUZZ_SECONDS ?? 60)

/** `npm test` tries the same few inputs each time, and `npm run fuzz` new ones until its time is up. */
export function fuzz(name, property) {
  const effort = long ? { numRuns: 1e9, interruptAfterTimeLimit: seconds * 1000 } : { numRuns: 300 }
  test(name, () => fc.assert(property, { seed, ...effort }), 90_000 + seconds * 1000)
}

/** Texts made of a syntax's own pieces, which reach far more of a parser than random characters do. */
export function textFrom(pieces, maxLength = 30) {
  const piece = fc.oneof(
    { arbitrary: fc.constantFrom(...pieces), weight: 12 },
    fc.string({ unit: 'binary', maxLength: 2 }),
  )
  return fc.array(piece, { maxLength, size: 'max' }).map((chosen) => chosen.join(''))
}
