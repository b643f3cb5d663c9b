import { expect, test } from 'vitest'
import { today } from '../release/build.ts'
import { describeBuild } from '../release/surface/describe.ts'
import { fieldsOf } from '../release/surface/schemas.ts'
import { findBreaks, readSnapshot, releases } from '../release/surface/snapshot.ts'

test('every route, field, tool argument, command, flag, variable and setting of each release is still there', async () => {
  const current = await describeBuild(today)
  expect(releases).toContain('262e14e')
  for (const commit of releases) expect(findBreaks(readSnapshot(commit), current), commit).toEqual([])
})

const object = (properties, ...required) => ({ type: 'object', properties, required })
const text = { type: 'string' }
const kind = { enum: ['a', 'b'] }
const before = object({ id: text, kind }, 'id')
const compare = (after, whenRequired) =>
  findBreaks(...[before, after].map((schema) => ({ route: fieldsOf(schema, { name: 'it', whenRequired }) })))

test.each([
  ['loses a field', object({ id: text }, 'id'), 'it.kind is gone'],
  ['loses a value', object({ id: text, kind: { enum: ['a'] } }, 'id'), 'it.kind has lost =b'],
  ['changes a type', object({ id: { type: 'number' }, kind }, 'id'), 'it.id has lost string'],
  ['requires an optional field', object({ id: text, kind }, 'id', 'kind'), 'it.kind has become required'],
  ['requires a new field', object({ id: text, kind, to: text }, 'id', 'to'), 'it.to has become required'],
])('an input that %s is a break', (_, after, line) => {
  expect(compare(after, 'required')).toEqual([`route: ${line}`])
})

test('an input may gain values and optional objects, and may stop requiring a field', () => {
  const after = object({ id: text, kind: { enum: ['a', 'b', 'c'] }, file: object({ name: text }, 'name') })
  expect(compare(after, 'required')).toEqual([])
})

test('an output may gain a field, but not leave out one that was always there', () => {
  expect(compare(object({ id: text, kind, to: text }, 'to'), 'always')).toEqual(['route: it.id has lost always'])
})
