import { expect, test } from 'vitest'
import { confined, fitted, gestured, moved } from './zoom.ts'

const at = (x, y = 0) => ({ x, y })

test('a pinch keeps the spot between the fingers where it is', () => {
  expect(gestured(fitted, [at(90), at(110)], [at(80), at(120)])).toEqual({ scale: 2, x: -100, y: 0 })
})

test('an image never gets smaller than it fits', () => {
  expect(moved(fitted, at(0), at(0), 0.5)).toEqual(fitted)
})

test('an image moves only as far as it overflows the stage', () => {
  const zoom = confined({ scale: 2, x: 900, y: 900 }, { width: 400, height: 100 }, { width: 400, height: 800 })
  expect(zoom).toEqual({ scale: 2, x: 200, y: 0 })
})
