import { parse } from '@beckon/markdown/parse'
import { plainText } from '@beckon/markdown/plain-text'
import { repair } from '@beckon/markdown/repair'
import { isBranch } from '@beckon/markdown/tree'
import fc from 'fast-check'
import { expect } from 'vitest'
import { fuzz, textFrom } from './support.ts'

const syntax = [
  ...'$ $$ \\( \\) \\[ \\] \\ * ** _ __ ` ``` ~~ < > <a> | [ ] ]( ) ![ ]: & ^ C:\\ ： javascript: http://a.b/'.split(
    ' ',
  ),
  ...'\\n \\u4e2d \\ud83d \\u00 <details> </details> <summary> </summary> \u001b[1m \u001b[K'.split(' '),
  ...[' ', '\n', '\n\n', '\n- ', '\n> ', '\n> [!NOTE]', '\n# ', '\n1. ', '\n|-|-|\n', '\n===\n', '\n```md\n', '    '],
]
const gap = fc.array(fc.constantFrom(...syntax), { maxLength: 4 }).map((pieces) => pieces.join(''))
const everything = (trees) => trees.flatMap((tree) => [tree, ...(isBranch(tree) ? everything(tree.children) : [])])

fuzz(
  'no mixture of syntax loses a word or links to anything but the web',
  fc.property(fc.array(gap, { maxLength: 12, size: 'max' }), (gaps) => {
    const message = gaps.map((marks, index) => `${marks}w${index}x`).join('')
    const trees = parse(message)
    for (const index of gaps.keys()) expect(JSON.stringify(trees)).toContain(`w${index}x`)
    for (const { href } of everything(trees)) if (href) expect(href).toMatch(/^http:/)
    // That is the fallback for a lexer that threw.
    expect(trees[0]?.tag).not.toBe('plain')
  }),
)

const operand = fc.constantFrom('5', '1024', '0.5', 'w', 'rows', '(a+1)', 'n[0]')
const sum = fc
  .tuple(
    operand,
    fc.array(fc.tuple(fc.constantFrom('*', '*', '**2*', ' * ', '+'), operand), { minLength: 1, maxLength: 4 }),
  )
  .map((parts) => parts.flat(2).join(''))

fuzz(
  'a sum keeps every character, whatever emphasis is around it',
  fc.property(
    fc.array(fc.tuple(fc.constantFrom('', '*', '**', '_', '`'), sum), { minLength: 1, maxLength: 4 }),
    (sums) => {
      const { text } = plainText(sums.map(([mark, written]) => `${mark}use ${written} here${mark}`).join(' or '), 4_000)
      for (const [, written] of sums) expect(text).toContain(written)
    },
  ),
)

fuzz(
  'repair leaves a fenced block as it is, apart from terminal escapes',
  fc.property(textFrom(syntax), textFrom(syntax), (prose, code) => {
    fc.pre(!`${prose}${code}`.includes('\u001b') && !code.includes('~~~~~~~~'))
    const block = `~~~~~~~~\n${code}\n~~~~~~~~\n`
    expect(repair(`${block}${prose}`).slice(0, block.length)).toBe(block)
  }),
)

fuzz(
  'a message that was encoded twice reads as it was written',
  fc.property(fc.array(fc.constantFrom('要', 'é', '🎉', ' ', 'a', '"', '\n- b', '\n\nC', '？')), (pieces) => {
    const message = `合并\n\nShip${pieces.join('')}`
    const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
    expect(
      repair(
        JSON.stringify(message)
          .slice(1, -1)
          .replace(/[^ -~]/g, escaped),
      ),
    ).toBe(message)
  }),
)
