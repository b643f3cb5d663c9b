import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { readImages } from '@beckon/tools/images'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { png } from '../../../../tests/support/images.ts'
import { isWindows } from '../testing/machine.ts'
import { saveAnswerFile, sweepAnswerFiles } from './answers.ts'
import { createImageReader } from './images.ts'
import { locateFile } from './local-file.ts'

const image = png()
const asImage = { 'content-type': 'image/png' }
const pages = {
  '/shot.png': (response) => response.writeHead(200, asImage).end(image),
  '/moved': (response) => response.writeHead(302, { location: '/shot.png' }).end(),
  '/page': (response) => response.writeHead(200, { 'content-type': 'text/html' }).end(image),
  '/liar.png': (response) => response.writeHead(200, asImage).end('API_KEY=secret'),
  '/gone.png': (response) => response.writeHead(404).end(),
  '/chunked.png': (response) => response.writeHead(200, asImage).write(png({ bytes: 5_000 })),
  '/stalled.png': (response) => response.writeHead(200, asImage).write(image),
  '/silent.png': () => {},
}
const server = createServer((request, response) => pages[request.url](response))
let home: string
let site: string

beforeAll(async () => {
  home = mkdtempSync(join(tmpdir(), 'beckon-images-'))
  writeFileSync(join(home, 'my shot.png'), image)
  writeFileSync(join(home, 'secret.png'), 'API_KEY=secret')
  writeFileSync(join(home, 'page.svg'), '<html><svg></svg></html>')
  writeFileSync(join(home, 'huge.png'), png({ bytes: 10 * 2 ** 20 + 1 }))
  if (!isWindows) execFileSync('mkfifo', [join(home, 'pipe.png')])
  await once(server.listen(0, '127.0.0.1'), 'listening')
  site = `http://127.0.0.1:${server.address().port}`
})

afterAll(() => {
  server.close()
  server.closeAllConnections()
  rmSync(home, { recursive: true })
})

const read = (sources, variables = {}) =>
  readImages(sources, createImageReader({ home, directory: home, platform: process.platform, variables }))

test('an image is read from each kind of path and URL', async () => {
  const path = join(home, 'my shot.png')
  const data = `data:image/png;base64,${image.toString('base64')}`
  const sources = [
    path,
    './my shot.png',
    '~/my shot.png',
    pathToFileURL(path).href,
    `${site}/shot.png`,
    `${site}/moved`,
    data,
  ]
  expect(await read(sources)).toEqual({ images: sources.map((source) => ({ source, bytes: image })), warnings: [] })
})

test('a name whose space cannot be typed is found, unless two names look the same', async () => {
  for (const name of ['at 4.15\u202fPM.png', 'two\u00a0a.png', 'two\u202fa.png']) writeFileSync(join(home, name), image)
  expect(await read(['at 4.15 PM.png', 'two a.png'])).toEqual({
    images: [{ source: 'at 4.15 PM.png', bytes: image }],
    warnings: [expect.stringContaining('no such file')],
  })
})

test('GIF, WebP and SVG are known by their bytes, whatever the file is called', async () => {
  const kinds = {
    gif: Buffer.from('R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==', 'base64'),
    webp: Buffer.from('UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==', 'base64'),
    svg: '<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>',
  }
  for (const [name, bytes] of Object.entries(kinds)) writeFileSync(join(home, `${name}.txt`), bytes)
  expect((await read(['gif.txt', 'webp.txt', 'svg.txt'])).images).toHaveLength(3)
})

test.each([
  ['missing.png', 'no such file'],
  ['.', 'a directory'],
  ...(isWindows ? [] : [['pipe.png', 'a pipe or a device']]),
  ['secret.png', 'not a PNG'],
  ['page.svg', 'not a PNG'],
  ['huge.png', 'limit of 10 MiB'],
  ['nul\0.png', 'not a valid path'],
])('the file %j stays on the machine, with the reason', async (source, reason) => {
  expect(await read([source])).toEqual({ images: [], warnings: [expect.stringContaining(reason)] })
})

test.each([
  ['/page', 'content type', {}],
  ['/liar.png', 'not a PNG', {}],
  ['/gone.png', 'HTTP 404', {}],
  ['/chunked.png', 'limit of 4,000 bytes', { INTERACTIVE_FEEDBACK_REMOTE_IMAGE_MAX_BYTES: '4000' }],
  ['/stalled.png', 'no reply within 0.1 s', { INTERACTIVE_FEEDBACK_REMOTE_IMAGE_TIMEOUT_SEC: '0.1' }],
  ['/silent.png', 'no reply within 0.1 s', { INTERACTIVE_FEEDBACK_REMOTE_IMAGE_TIMEOUT_SEC: '0.1' }],
])('the remote image %s is left out, with the reason', async (path, reason, variables) => {
  expect(await read([site + path], variables)).toEqual({ images: [], warnings: [expect.stringContaining(reason)] })
})

test.each([
  ['linux', 'C:\\Users\\Ada\\shot.png', '/mnt/c/Users/Ada/shot.png'],
  ['linux', 'file:///D:/my%20shot.png', '/mnt/d/my shot.png'],
  ['linux', '\\\\wsl.localhost\\Ubuntu\\home\\ada\\shot.png', '/home/ada/shot.png'],
  ['linux', '\\\\wsl$\\Ubuntu\\tmp\\shot.png', '/tmp/shot.png'],
  ['win32', 'file:///C:/shots/a.png', 'C:\\shots\\a.png'],
  ['win32', '~\\a.png', 'C:\\Users\\Ada\\a.png'],
])('on %s, %s is %s', (platform, source, path) => {
  const place = platform === 'win32' ? 'C:\\Users\\Ada' : '/home/ada'
  expect(locateFile(source, { platform, home: place, directory: place })).toBe(path)
})

test('a saved answer is private, stays in its folder, and is removed after a week', async () => {
  const old = await saveAnswerFile({ home }, '../../old.md', 'old')
  expect(old).toBe(join(home, '.beckon', 'answers', '.._.._old.md'))
  if (!isWindows) expect(statSync(old).mode & 0o777).toBe(0o600)
  const recent = await saveAnswerFile({ home }, 'recent.md', 'recent')
  utimesSync(old, 0, Date.now() / 1000 - 8 * 86_400)
  await sweepAnswerFiles({ home })
  expect([existsSync(old), existsSync(recent)]).toEqual([false, true])
})
