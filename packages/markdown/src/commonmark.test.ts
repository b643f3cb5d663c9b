import { tests as examples } from 'commonmark-spec'
import { expect, test } from 'vitest'
import { parse } from './parse.ts'

const escaped = (text) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('"', '&quot;')

function html(tree) {
  if (typeof tree === 'string') return escaped(tree)
  if (tree.tag === 'pre') return `<pre><code>${escaped(tree.text)}</code></pre>`
  const tag = { heading: `h${tree.level}`, link: 'a' }[tree.tag] ?? tree.tag
  if (tag === 'br' || tag === 'hr') return `<${tag} />`
  return `<${tag}>${tree.children?.map(html).join('')}</${tag}>`
}

/** Elements and their text. Every line break is kept here, so one in the standard's text counts as `<br>`. */
const outline = (markup) =>
  markup
    .replace(/<(a|ol|code) [^>]*>/g, '<$1>')
    .replace(/<br \/>|\s+/g, ' ')
    .replace(/ *(<\/?(?:p|li|[ou]l|blockquote|pre|h\d|hr \/)>|<\/code><\/pre>) */g, '$1')
    .replace(/ +/g, ' ')
    .trim()

const withTabs = (text) => text.replaceAll('→', '\t')

/** HTML stays text, an image is never loaded, and only an address on the web is a link. */
const showsHtmlOrLocalLink = ({ section, html }) =>
  /HTML/.test(section) || /<img |<a (?!href="(?:https?|mailto):)/.test(html)

const departures = {
  'a star within a word is a product': [355, 356, 370, 429],
  'a star or an underscore with no one plain partner may belong to a glob': [
    56, 364, 369, 373, 395, 408, 409, 416, 417, 438, 442, 443, 445, 446, 447, 454, 455, 457, 458, 459, 470, 472, 523,
  ],
  'a backslash that does not plainly escape prose may belong to a command': [
    14, 15, 65, 76, 106, 437, 440, 449, 452, 493, 606, 639,
  ],
  'one word between double underscores is a name': [389, 399, 406, 425, 426, 462, 465, 468],
  'escaped brackets hold a formula': [12],
  'a definition that names no web address is text': [201, 207, 208, 210, 317, 537, 538, 545, 563, 592],
  'HTML is text': [308, 309, 491, 494, 524, 536],
  'a bare address is a link': [602, 608, 611, 612],
}

test('the examples of CommonMark read as the standard says, apart from the kinds that agents mean otherwise', () => {
  const differing = examples
    .filter((example) => !showsHtmlOrLocalLink(example))
    .filter(
      (example) => outline(parse(withTabs(example.markdown)).map(html).join('')) !== outline(withTabs(example.html)),
    )
  const expected = Object.values(departures).flat()
  expect(differing.map(({ number }) => number)).toEqual(expected.sort((a, b) => a - b))
})
