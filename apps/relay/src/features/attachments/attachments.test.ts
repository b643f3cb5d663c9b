import { limits } from '@beckon/contract'
import { expect, test } from 'vitest'
import { png } from '../../../../../tests/support/images.ts'
import { ask } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

const svg = Buffer.from('<?xml version="1.0"?>\n<!-- a chart -->\n<svg xmlns="http://www.w3.org/2000/svg"/>')

async function setUp() {
  const relay = await startRelay()
  return { relay, ada: await relay.addUser('ada') }
}

const upload = async (caller, bytes) => (await caller.post('/attachments', bytes)).body

test('an image at the limit comes back byte for byte, under a sandbox policy, to those who see its question', async () => {
  const { relay, ada } = await setUp()
  const bytes = png({ width: 30, height: 20, bytes: limits.imageBytes })
  const image = await upload(ada.agent, bytes)
  expect(image).toMatchObject({ mediaType: 'image/png', width: 30, height: 20, bytes: limits.imageBytes })
  expect((await ask(ada.agent, { attachments: [image.id] })).attachments).toEqual([image])

  const download = await ada.get(`/attachments/${image.id}`)
  expect(download.body.equals(bytes)).toBe(true)
  expect(download.headers.get('content-security-policy')).toMatch(/^sandbox;/)
  const stranger = await relay.addUser('bo')
  expect((await stranger.get(`/attachments/${image.id}`)).status).toBe(404)
  expect((await stranger.agent.post('/questions', { message: 'Mine?', attachments: [image.id] })).status).toBe(400)
  const { id } = await ask(ada.agent)
  expect((await stranger.post(`/questions/${id}/answer`, { attachments: [image.id] })).status).toBe(404)
})

test('a JPEG is known even when its size comes after much metadata', async () => {
  const { ada } = await setUp()
  const segment = Buffer.concat([Buffer.from('ffe2ffff', 'hex'), Buffer.alloc(0xffff - 2)])
  const frame = Buffer.from('ffc0000b080010002001011100', 'hex')
  const bytes = Buffer.concat([Buffer.from('ffd8', 'hex'), ...Array(10).fill(segment), frame])
  const image = await upload(ada.agent, bytes)
  expect(image).toMatchObject({ mediaType: 'image/jpeg', width: 32, height: 16 })
  expect((await ada.agent.get(`/attachments/${image.id}`)).body.equals(bytes)).toBe(true)
})

test('bytes that are no image are refused, whatever they claim to be', async () => {
  const { ada } = await setUp()
  const bodies = [
    Buffer.alloc(0),
    Buffer.from('<html><svg></svg></html>'),
    png().subarray(0, 12),
    Buffer.alloc(600_000, 0xff),
  ]
  for (const body of bodies) {
    const reply = await ada.agent.post('/attachments', body, { headers: { 'content-type': 'image/png' } })
    expect(reply).toMatchObject({ status: 400, body: { error: { code: 'invalid_image' } } })
  }
})

test('an upload of undeclared length is refused at the limit, and leaves nothing behind', async () => {
  const { relay, ada } = await setUp()
  const body = new Blob([png({ bytes: limits.imageBytes + 1 })]).stream()
  const reply = await fetch(`${relay.url}/api/v1/attachments`, {
    method: 'POST',
    headers: ada.agent.headers,
    body,
    duplex: 'half',
  })
  expect((await reply.json()).error).toEqual({ code: 'body_too_large', message: expect.stringContaining('10 MiB') })
  expect(await relay.db.read(({ orm, tables }) => orm.select().from(tables.attachmentChunks))).toEqual([])
})

test("an answer's images must be ones that a model can take", async () => {
  const { ada } = await setUp()
  const question = await ask(ada.agent)
  const send = async (bytes) =>
    ada.post(`/questions/${question.id}/answer`, { attachments: [(await upload(ada, bytes)).id] })
  expect((await send(svg)).body.error.message).toContain('PNG or JPEG')
  expect((await send(png({ width: 2001 }))).body.error.message).toContain('2,000 px')
  expect((await send(png({ bytes: limits.answerImageBytes + 1 }))).body.error.message).toContain('1 MB')
  const [image] = (await send(png({ width: 2000, bytes: limits.answerImageBytes }))).body.answer.attachments
  expect((await ada.agent.get(`/attachments/${image.id}`)).status).toBe(200)
})

const uploadFile = (caller, name, bytes) => caller.post(`/attachments?name=${encodeURIComponent(name)}`, bytes)

test('a file comes back byte for byte, as a download that no browser would run', async () => {
  const { relay, ada } = await setUp()
  const files = [
    ["页 (1)'.html", Buffer.from(`<script>${'é'.repeat(300_000)}</script>`), 'text/plain'],
    ['fix.patch', Buffer.from('--- a\n'), 'text/x-diff'],
    ['empty', Buffer.alloc(0), 'text/plain'],
    ['shot.png', png({ width: 3000 }), 'application/octet-stream'],
  ]
  const ids = []
  for (const [name, bytes, mediaType] of files) {
    const { body } = await uploadFile(ada, name, bytes)
    expect(body).toMatchObject({ name, mediaType, bytes: bytes.length })
    ids.push(body.id)
  }
  const question = await ask(ada.agent)
  const { answer } = (await ada.post(`/questions/${question.id}/answer`, { attachments: ids })).body
  expect(answer.attachments.map(({ name }) => name)).toEqual(files.map(([name]) => name))
  for (const [index, [name, bytes]] of files.entries()) {
    const reply = await fetch(`${relay.url}/api/v1/attachments/${ids[index]}`, { headers: ada.agent.headers })
    expect(Buffer.from(await reply.arrayBuffer()).equals(bytes)).toBe(true)
    expect(reply.headers.get('content-security-policy')).toMatch(/^sandbox;/)
    expect(decodeURIComponent(reply.headers.get('content-disposition'))).toBe(`attachment; filename*=UTF-8''${name}`)
  }
})

test('a name that is more than a name is refused, as is a file past the limit', async () => {
  const { ada } = await setUp()
  for (const name of ['../a', 'a\\b', '..', '', 'a\nb', 'a\u202etxt.exe'])
    expect((await uploadFile(ada, name, Buffer.from('x'))).body.error.message).toContain('name of a file alone')
  const { body } = await uploadFile(ada, 'big', Buffer.alloc(limits.fileBytes + 1))
  expect(body.error.message).toContain('25 MiB')
})

test('comments are an answer by themselves, and are in a retry, a search and an export', async () => {
  const { ada } = await setUp()
  const { id } = await ask(ada.agent)
  const comments = [{ path: 'src/a.ts', line: 3, quote: 'let x', text: 'Prefer const' }]
  const send = (body) => ada.post(`/questions/${id}/answer`, body, { headers: { 'idempotency-key': 'one' } })
  expect((await send({ comments: [{ line: 0, text: 'Where?' }] })).body.error.message).toContain('comments.0.line')
  expect((await send({ comments })).body.answer.comments).toEqual(comments)
  expect((await send({ comments })).status).toBe(200)
  expect((await send({ comments: [{ ...comments[0], line: 4 }] })).status).toBe(409)
  expect((await ada.get('/history?search=prefer')).body.items).toHaveLength(1)
  expect(String((await ada.get('/history/export.csv')).body)).toContain('src/a.ts:3\n> let x\nPrefer const')
})
