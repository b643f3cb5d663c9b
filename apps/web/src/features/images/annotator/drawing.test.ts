import { expect, test } from 'vitest'
import { afterDrag, blankDrawing, record, redo, startHistory, undo, withLabel } from './drawing.ts'

const blank = blankDrawing({ width: 800, height: 600 })
const at = (x, y) => ({ x, y })

test('a tap leaves a dot with the pen, and nothing with any other tool', () => {
  const tap = [at(50, 50), at(51, 51)]
  expect(afterDrag(blank, 'pen', '#000', tap).marks).toHaveLength(1)
  for (const tool of ['rectangle', 'ellipse', 'arrow', 'crop']) expect(afterDrag(blank, tool, '#000', tap)).toBe(blank)
  expect(withLabel(blank, '#000', at(50, 50), ' ')).toBe(blank)
})

test('a crop may be dragged in any direction, and is undone like a mark', () => {
  const history = record(startHistory(blank), afterDrag(blank, 'crop', '#000', [at(300.4, 20), at(100, 219.6)]))
  expect(history.present.crop).toEqual({ x: 100, y: 20, width: 200, height: 200 })
  expect(undo(history).present).toBe(blank)
})

test('a new step after an undo drops what could be redone', () => {
  const history = record(undo(record(startHistory('a'), 'b')), 'c')
  expect(redo(history).present).toBe('c')
  expect(undo(undo(history)).present).toBe('a')
})

test.each([
  [390, 8000],
  [8000, 390],
  [800, 600],
])('on a picture of %i by %i, a label is small beside the short side', (width, height) => {
  const [{ fontSize }] = withLabel(blankDrawing({ width, height }), '#000', at(9, 9), 'Here').marks
  expect(fontSize).toBeLessThanOrEqual(Math.min(width, height) / 15)
})
