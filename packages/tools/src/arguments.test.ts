import { NewQuestion } from '@beckon/contract'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readAskArguments, readNotifyArguments } from './arguments.ts'
import { ArgumentError, readList } from './loose-values.ts'

const labels = (...names) => names.map((label) => ({ label }))

test.each([
  [
    'plain arguments',
    { message: 'Sort?', predefined_options: ['Price', 'Sales'] },
    { options: labels('Price', 'Sales') },
  ],
  [
    'null for an absent value',
    { message: 'Ship?', predefined_options: null, message_images: null, title: null, resume: null, to: 'null' },
    { options: [], images: [], title: undefined, to: undefined },
  ],
  ['an empty string for an absent value', { message: 'Ship?', resume: '', to: '', options: '' }, { to: undefined }],
  [
    'an array and a boolean as JSON strings',
    { message: 'Pick', predefined_options: '["Zod", "Yup"]', multiple: 'true' },
    { options: labels('Zod', 'Yup'), multiple: true },
  ],
  ['"false" as a string', { message: 'Pick', multiple: 'false' }, { multiple: false }],
  ['a list as Python prints it', { options: `['Zod', "Don't",]` }, { options: labels('Zod', "Don't") }],
  ['one value where a list belongs', { predefined_options: 'Yes, go on' }, { options: labels('Yes, go on') }],
  ['one value that starts like a list', { predefined_options: '[WIP] ship' }, { options: labels('[WIP] ship') }],
  [
    'options as objects',
    {
      options: [
        { label: 'Rebase', default: true },
        { text: 'Merge', description: 'Keeps both', preview: 'git merge main' },
        { value: 3, checked: 'true' },
      ],
    },
    {
      options: [
        { label: 'Rebase', recommended: true },
        { label: 'Merge', description: 'Keeps both', preview: 'git merge main' },
        { label: '3', recommended: true },
      ],
    },
  ],
  [
    'defaults in a list of their own',
    { predefined_options: ['A', 'B'], predefined_options_defaults: [false, true] },
    { options: [{ label: 'A' }, { label: 'B', recommended: true }] },
  ],
  [
    'options that are numbers, blank or repeated',
    { options: [2, 4, ' ', 4, 0, 'None'] },
    { options: labels('2', '4', '0', 'None') },
  ],
  [
    'a summary, with a directory and a timeout',
    { project_directory: '.', summary: 'Done.', timeout: 1 },
    { message: 'Done.' },
  ],
  [
    'a yes-or-no prompt with a header and a placeholder',
    { prompt: 'Drop it?', question_type: 'yesno', header_label: 'DB', feedback_placeholder: 'Why not?', tags: ['db'] },
    { message: 'Drop it?', options: labels('Yes', 'No'), title: 'DB', placeholder: 'Why not?' },
  ],
  [
    'text in any script',
    { message: '用哪种分页？🚩', predefined_options: ['方案A：游标'], is_markdown: true },
    { message: '用哪种分页？🚩', options: labels('方案A：游标') },
  ],
  ['options with no message', { predefined_options: ['Go', 'Stop'] }, { message: 'Choose an option.' }],
  ['a blank message beside a summary', { message: ' ', summary: '    indented' }, { message: '    indented' }],
  ['a message as a list of lines', { message: ['one', 2] }, { message: 'one\n2' }],
  [
    'images as objects, repeated',
    { message: 'See', images: [{ path: 'a.png' }, 'a.png', { data: 'AAAA', mimeType: 'image/png' }] },
    { images: ['a.png', 'data:;base64,AAAA'] },
  ],
])('a call with %s is understood', (_, given, content) => {
  expect(readAskArguments(given)).toMatchObject({ content, resume: undefined })
})

test('a handle beside only empty values is a handle alone', () => {
  const given = { resume: 'q.1a', message: '', predefined_options: [], multiple: false, title: 'Waiting' }
  expect(readAskArguments(given)).toEqual({ content: undefined, resume: 'q.1a' })
})

test.each([
  [{ message: '   ' }, /message is missing/],
  [{ message: { a: 1 } }, /message must be a string/],
  [{ message: 'x'.repeat(1_000_001) }, /message .* 1,000,000 characters/],
  [{ options: ['x'.repeat(10_001)] }, /option .* 10,000 characters/],
  [{ options: Array.from({ length: 51 }, (_, index) => index) }, /limit of 50 options/],
  [{ options: Array(100_000).fill('again') }, /predefined_options has more than the limit/],
  [{ options: [{ id: 'a' }] }, /has no label/],
  [{ message: 'See', images: Array.from({ length: 11 }, (_, index) => `${index}.png`) }, /limit of 10 images/],
])('a call that cannot be served names the argument or the limit (%#)', (given, message) => {
  expect(() => readAskArguments(given)).toThrow(message)
})

test('the limit on a message counts characters, not UTF-16 units', () => {
  expect(readNotifyArguments({ message: '🚩'.repeat(1_000_000) }).message).toHaveLength(2_000_000)
})

test('any arguments give either a question that the relay accepts or a refusal in our own words', () => {
  const keys = [
    'message',
    'summary',
    'predefined_options',
    'options',
    'message_images',
    'title',
    'multiple',
    'to',
    'resume',
    'placeholder',
  ]
  const value = fc.oneof(
    fc.jsonValue({ stringUnit: 'binary' }),
    fc.json(),
    fc.constantFrom('\0', '\ud800', '\u00a0', '['.repeat(100_000), `${'['.repeat(3_000)}${']'.repeat(3_000)}`, 1e308),
    fc.array(
      fc.dictionary(fc.constantFrom('label', 'text', 'description', 'default', 'data', 'toString'), fc.jsonValue()),
    ),
  )
  let accepted = 0
  const property = fc.property(fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 2 }), (given) => {
    try {
      const { content } = readAskArguments({ message: 'Ship it?', ...given })
      if (content) NewQuestion.parse(content)
      accepted++
    } catch (error) {
      expect(error).toBeInstanceOf(ArgumentError)
    }
  })
  fc.assert(property, { seed: 3, numRuns: 800 })
  expect(accepted).toBeGreaterThan(200)
})

test('a list of strings reads the same as an array, as JSON and in single quotes', () => {
  const items = fc.array(fc.stringMatching(/^[\w ,"[\]]*\w$/), { minLength: 1 })
  const property = fc.property(items, (list) => {
    expect(readList(JSON.stringify(list), 'list')).toEqual(list)
    expect(readList(`[${list.map((item) => `'${item}'`).join(', ')}]`, 'list')).toEqual(list)
  })
  fc.assert(property, { seed: 3 })
})

const read = (fields) => readAskArguments(fields).content

test('labels that were encoded twice are decoded, and one that is about an escape is not', () => {
  const fields = { message: 'Which?', title: '\\u5408\\u5e76', options: ['\\u662f', 'caf\\u00e9', '\\u00a0'] }
  expect(read(fields)).toMatchObject({ title: '合并', options: labels('是', 'café', '\\u00a0') })
})

test.each([
  'Swap it in?</message>\n<parameter name="predefined_options">["Swap now", "Wait"]',
  'Swap it in?</parameter>\n<parameter name="timeout">5</parameter><parameter name="options">["Swap now", "Wait"]</parameter>\n</invoke>',
  'Swap it in?</message>\n<predefined_options>["Swap now", "Wait"]</predefined_options>',
])('arguments that were left inside %j are taken out', (message) => {
  expect(read({ message })).toMatchObject({ message: 'Swap it in?', options: labels('Swap now', 'Wait') })
})

test.each([
  'Is `</message><parameter name="options">["a"]` right?',
  'Is this right?\n```xml\n</message>\n<parameter name="options">["a"]\n```',
  'I saw </message><parameter name="options">["a"]</parameter> in the log. Why?',
  'Send <message>hi</message><title>Hello</title>',
])('the tags in %j are a part of the message', (message) => {
  expect(read({ message })).toMatchObject({ message, options: [], title: undefined })
})

test('local images in a message are attached once, and remote ones and those in code are not', () => {
  const message = [
    '![a](./after.png) ![b](my%20shot.png "Title") ![c](<C:\\shots\\c (1).png>) ![d](https://a.example/d.png)',
    '`![e](e.png)`\n```md\n![f](f.png)\n```',
  ].join('\n')
  expect(read({ message, images: ['after.png'] }).images).toEqual(['after.png', 'my shot.png', 'C:\\shots\\c (1).png'])
  const many = Array.from({ length: 12 }, (_, index) => `![](${index}.png)`).join(' ')
  expect(readNotifyArguments({ message: many }).images).toHaveLength(10)
})
