import { expect, test } from 'vitest'
import { highlight } from '../markdown/highlight.ts'
import { colourLines } from './colours.ts'

test('each line is coloured by its own side of the diff, and is escaped', () => {
  const lines = [
    { kind: 'removed', text: '/* <b>' },
    { kind: 'removed', text: 'old */' },
    { kind: 'added', text: 'return' },
  ]
  expect(lines.map((line) => colourLines(highlight, 'src/a.ts', lines).get(line))).toEqual([
    '<span class="hljs-comment">/* &lt;b&gt;</span>',
    '<span class="hljs-comment">old */</span>',
    '<span class="hljs-keyword">return</span>',
  ])
  expect(colourLines(highlight, 'build.unknown', lines).size).toBe(0)
})
