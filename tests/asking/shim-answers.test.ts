import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createMachine } from '../../apps/cli/src/testing/machine.ts'
import { random } from '../../packages/mask/src/testing/made-up.ts'
import { png } from '../support/images.ts'
import { useScene } from '../support/mcp-scene.ts'
import { shellIn } from '../support/repository.ts'

const scene = useScene()
const predefined_options = ['Rebase', 'Merge', 'Squash']
const upload = async (bytes) => (await scene.ada.post('/attachments', bytes)).body.id

test.each([1, 2])(
  'under SDK %i, a reply names who answered, what they chose and wrote, and no other option',
  async (sdk) => {
    const shim = await scene.shim({ sdk, name: 'some-editor' })
    mkdirSync(join(shim.directory, '.git'))
    writeFileSync(join(shim.directory, '.git', 'HEAD'), 'ref: refs/heads/search\n')
    const args = { message: `How, ${sdk}?`, predefined_options, multiple: true, title: 'History' }
    const text = 'Keep "both"\n  C:\\new'
    const result = await scene.exchange(shim, args, { choices: [0, 2], text })

    expect(result.text).toMatch(/^ANSWERED through Beckon: ada replied.*\nThey chose: `Rebase`\nThey chose: `Squash`\n/)
    expect(result.text).toContain(text)
    expect(result.text).toMatch(/call interactive_feedback again instead of ending your turn\.$/)
    expect(result.text).not.toMatch(/Merge|not approval/)
    expect(result.content).toHaveLength(1)
    expect(result.structuredContent).toBeUndefined()
    expect(result.question).toMatchObject({
      title: 'History',
      agent: { state: 'waiting' },
      run: { client: 'some-editor', host: hostname(), directory: shim.directory, project: 'shop', branch: 'search' },
    })
    await scene.received(result.question)
  },
)

test('a finish says to stop asking, a decline is no approval, and only a reply gets the user’s suffix', async () => {
  await scene.settings({ replySuffix: 'Run the tests first.' })
  const shim = await scene.sharedShim()
  const reply = await scene.exchange(shim, { message: 'Reply?' }, { text: 'Go on' })
  const finish = await scene.exchange(
    shim,
    { message: 'More?', predefined_options },
    { kind: 'finish', text: 'Thanks' },
  )
  const decline = await scene.exchange(shim, { message: 'Delete?', predefined_options }, { kind: 'decline' })

  expect(reply.text).toMatch(/Run the tests first\.$/)
  expect(finish.text).toMatch(/^FINISHED through Beckon: ada .* stop asking.*Thanks/s)
  expect(decline.text).toMatch(/^DECLINED through Beckon: ada .* not approval/)
  expect(finish.text + decline.text).not.toMatch(/Rebase|Merge|Squash|Run the tests/)
})

test('20 agents that ask at once, five calls to a shim, each get their own answer', async () => {
  const shims = await Promise.all([scene.sharedShim(), scene.shim(), scene.shim({ sdk: 2 }), scene.shim({ sdk: 2 })])
  const numbers = Array.from({ length: 20 }, (_, index) => index)
  const results = numbers.map((number) => shims[number % 4].ask({ message: `Agent ${number}?` }))
  const questions = await Promise.all(numbers.map((number) => scene.open(`Agent ${number}?`)))
  await Promise.all(numbers.toReversed().map((number) => scene.answer(questions[number], { text: `<${number}>` })))

  const heard = (await Promise.all(results)).map(({ text }) => text.match(/<\d+>/g))
  expect(heard).toEqual(numbers.map((number) => [`<${number}>`]))
  expect(shims.map((shim) => shim.stderr()).join('')).toBe('')
})

test('images go to the person, and those that cannot be read are named to both sides', async () => {
  const shim = await scene.sharedShim()
  writeFileSync(join(shim.directory, 'shot.png'), png())
  writeFileSync(join(shim.directory, '.env'), 'API_KEY=secret')
  const args = { message: 'Is the layout right?', message_images: ['shot.png', '/no/such/shot.png', '.env'] }
  const { question, text } = await scene.exchange(shim, args, { text: 'It is' })

  expect(question.attachments).toHaveLength(1)
  expect((await scene.ada.get(`/attachments/${question.attachments[0].id}`)).body).toEqual(png())
  expect(question.warnings).toEqual([
    'The image "/no/such/shot.png" was not attached: there is no such file.',
    'The image ".env" was not attached: it is not a PNG, JPEG, GIF, WebP or SVG image.',
  ])
  expect(text).toContain(question.warnings.join('\n'))
})

test('four of an answer’s ten images come inline, and all are saved', async () => {
  const shim = await scene.sharedShim()
  const images = Array.from({ length: 10 }, (_, index) => png({ width: index + 1, bytes: 1_000_000 }))
  const result = await scene.exchange(
    shim,
    { message: 'Show me?' },
    { attachments: await Promise.all(images.map(upload)) },
  )

  const inline = images
    .slice(0, 4)
    .map((image) => ({ type: 'image', mimeType: 'image/png', data: image.toString('base64') }))
  expect(result.images).toEqual(inline)
  const saved = [...result.text.matchAll(/saved at (.+)/g)].map(([, path]) => readFileSync(path))
  expect(Buffer.concat(saved).equals(Buffer.concat(images))).toBe(true)
  expect(shim.stderr()).toBe('')
})

test('a long answer is also saved to a file, and the result says so first', async () => {
  const shim = await scene.sharedShim()
  const long = `${'长line\n'.repeat(33_000)}The end`
  const { text } = await scene.exchange(shim, { message: 'Paste the log?' }, { text: long })

  const [, path] = text.match(/^This result is long.*: (\/.+)\n\nANSWERED/)
  expect(readFileSync(path, 'utf8')).toContain(long)
  expect(text).toContain(long)
})

test('where nothing can be saved, the whole answer still arrives inline', async () => {
  const shim = await scene.shim()
  writeFileSync(join(shim.home, '.beckon'), 'in the way')
  const attachments = await Promise.all([1, 2, 3, 4, 5].map((width) => upload(png({ width }))))
  const result = await scene.exchange(shim, { message: 'All of it?' }, { text: 'x'.repeat(9_000), attachments })

  expect(result.images).toHaveLength(5)
  expect(result.text).toMatch(/^This result is long.*x{9000}.*\(End of the result\.\)$/s)
})

test('an update returns at once, and a note rides along with exactly one later result', async () => {
  const shim = await scene.sharedShim()
  const sent = await shim.notify({ message: 'Halfway there', title: 'Progress' })
  expect(sent.text).toMatch(/^SENT: [^\n]+$/)
  const run = (await scene.ada.get('/runs')).body.items.find(({ directory }) => directory === shim.directory)
  await scene.ada.post(`/runs/${run.id}/notes`, { text: 'Use tabs', attachments: [await upload(png())] })

  const results = await Promise.all([1, 2, 3].map((step) => shim.notify({ message: `Step ${step}` })))
  const carriers = [...results, await shim.notify({ message: 'Done' })].filter(({ text }) => text.includes('Use tabs'))
  expect(carriers).toHaveLength(1)
  expect(carriers[0].text).toMatch(/^SENT: .*\n\nSEPARATELY, a note from ada\. This is no answer to the present call\./)
  expect(carriers[0].images).toHaveLength(1)
  await expect.poll(async () => (await scene.ada.agent.get(`/runs/${run.id}/pending`)).body.notes).toEqual([])
})

test('notes too large for one result arrive over several, in order', async () => {
  const shim = await scene.sharedShim()
  await shim.notify({ message: 'Started' })
  const run = (await scene.ada.get('/runs')).body.items.find(({ directory }) => directory === shim.directory)
  for (const name of ['<a>', '<b>', '<c>'])
    await scene.ada.post(`/runs/${run.id}/notes`, { text: name.padEnd(190_000, '.') })

  const heard = async () => (await shim.notify({ message: 'Still here' })).text.match(/<\w>/g)
  expect([await heard(), await heard(), await heard()]).toEqual([['<a>', '<b>'], ['<c>'], null])
})

test('Flag MCP’s variables set the agent’s icon and the question’s life, and expiry is no approval', async () => {
  const icon = `data:image/png;base64,${png().toString('base64')}`
  const shim = await scene.shim({ env: { INTERACTIVE_FEEDBACK_ICON: icon, INTERACTIVE_FEEDBACK_TIMEOUT_SEC: '0.3' } })
  const { text, isError } = await shim.ask({ message: 'Anyone?', options: [{ label: 'Deploy', default: true }] })

  expect(text).toMatch(/^EXPIRED: nobody answered.*not approval/)
  expect(text).not.toContain('Deploy')
  expect(isError).toBeUndefined()
  const [question] = await scene.all('Anyone?')
  expect((await scene.ada.get(`/attachments/${question.run.icon}`)).body).toEqual(png())
})

test('an icon loses its keys, and one that git may encrypt is left out, since teammates and push services get it', async () => {
  const key = `ghp_${random(36)}`
  const svg = (text) => `<svg xmlns="http://www.w3.org/2000/svg"><text>${text}</text></svg>`
  const { path } = createMachine({
    'shop/.gitattributes': '*.png filter=git-crypt\n',
    'shop/scan.png': png(),
    'shop/logo.svg': svg(key),
  })
  shellIn(path('shop'))('git init -q')
  async function askWith(name) {
    const shim = await scene.shim({ env: { INTERACTIVE_FEEDBACK_ICON: path(`shop/${name}`) } })
    return { shim, icon: (await scene.exchange(shim, { message: name }, { text: 'Seen' })).question.run.icon }
  }
  const { icon } = await askWith('logo.svg')
  expect.soft(String((await scene.ada.get(`/attachments/${icon}`)).body)).toBe(svg('•••'))
  const filtered = await askWith('scan.png')
  expect(filtered.icon).toBeUndefined()
  await expect.poll(filtered.shim.stderr).toMatch(/ignoring INTERACTIVE_FEEDBACK_ICON.*git-crypt/)
})

test('a call that cannot be served is an error that names the cause, and asks nothing', async () => {
  const shim = await scene.sharedShim()
  const before = (await scene.ada.get('/questions')).body.items.length
  for (const [args, cause] of [
    [{ message: '   ' }, 'message'],
    [{ resume: 'not-a-handle' }, 'resume'],
    [{ resume: 'unknown.00ff' }, 'resume'],
    [{ message: '🚩'.repeat(3_000_000) }, '1,000,000'],
    [{ message: 'Who?', to: 'nobody-here' }, 'nobody-here'],
  ]) {
    expect(await shim.ask(args)).toMatchObject({ isError: true, text: expect.stringContaining(cause) })
  }
  expect((await scene.ada.get('/questions')).body.items).toHaveLength(before)
})
