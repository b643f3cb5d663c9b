// Each photo is a plain square to which exiftool gave a make, an orientation, a title, and a position in EXIF and XMP.
// The JPEG's thumbnail has the same.
import { readFileSync } from 'node:fs'
import { crc32, inflateSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { fuzz } from '../../../../../../tests/fuzz/support.ts'
import { startRelay } from '../../../testing/relay.ts'
import { withoutPosition } from './upload.ts'

const photo = (name) => readFileSync(new URL(`../../../../../../tests/fixtures/photos/${name}`, import.meta.url))
const names = ['harbour.jpg', 'harbour.heic', 'harbour.png', 'harbour.webp', 'harbour.tif', 'harbour-compressed.png']

async function clean(bytes) {
  async function* pieces() {
    for (let at = 0; at < bytes.length; at += 65_536) yield bytes.subarray(at, at + 65_536)
  }
  const cleaned = []
  for await (const piece of withoutPosition(pieces(), { bytes: 0, reserve() {} })) cleaned.push(piece)
  return Buffer.concat(cleaned)
}

/** The file as text, followed by whatever a PNG has compressed or written in hex. */
function readable(bytes) {
  let text = bytes.toString('latin1')
  for (let at = 8; text.startsWith('\x89PNG') && at < bytes.length; at += 12 + bytes.readUInt32BE(at)) {
    const chunk = bytes.subarray(at + 4, at + 8 + bytes.readUInt32BE(at))
    expect(bytes.readUInt32BE(at + 4 + chunk.length)).toBe(crc32(chunk))
    const packed = chunk.indexOf('\0x\x9c', 0, 'latin1')
    if (packed < 0 || !chunk.includes('TXt')) continue
    const inner = inflateSync(chunk.subarray(packed + 1)).toString('latin1')
    text += inner + Buffer.from(inner.split('\n').slice(3).join(''), 'hex').toString('latin1')
  }
  return text
}

/** The area's name, the latitude as EXIF's fractions in either byte order, and the latitude as XMP writes it. */
const traces = ['Harbour', '0\0\0\0\x01\0\0\x003', '48,51', ':GPS']

function expectCleaned(before, after) {
  for (const trace of traces) {
    expect(readable(before)).toContain(trace)
    expect(readable(after)).not.toContain(trace)
  }
  for (const kept of ['Acme', 'Boats']) expect(readable(after)).toContain(kept)
}

test.each(names)('%s loses its position, and keeps its other metadata', async (name) => {
  const before = photo(name)
  const after = await clean(before)
  expectCleaned(before, after)
  expect(await clean(after)).toEqual(after)
  if (!name.includes('compressed')) expect(after).toHaveLength(before.length)
})

test('a GIF loses the position in its XMP', async () => {
  const gif = (property) => Buffer.from(`GIF89a!\xff\x0bXMP DataXMP<a dc:title="Boats" ${property}/>\0;`, 'latin1')
  const position = 'exif:GPSLatitude="48,51.498N"'
  expect(await clean(gif(position))).toEqual(gif(' '.repeat(position.length)))
})

test('the relay stores no position, from an agent or a person, in an image or in a file of any name', async () => {
  const ada = await (await startRelay()).addUser('ada')
  const before = photo('harbour.jpg')
  for (const caller of [ada, ada.agent]) {
    for (const path of ['/attachments', '/attachments?name=notes.bin']) {
      const { id } = (await caller.post(path, before)).body
      expectCleaned(before, (await caller.get(`/attachments/${id}`)).body)
    }
  }
})

test('a position is found wherever the pieces of a long upload are cut', async () => {
  const [jpeg, png] = [photo('harbour.jpg'), photo('harbour.png')]
  for (let shift = 0; shift < 1200; shift += 37) {
    for (const cut of [128 * 1024, 256 * 1024]) {
      const padding = Buffer.alloc(cut - shift, 1)
      const long = (inner) => Buffer.concat([jpeg.subarray(0, 3), padding, inner, padding, padding])
      expect((await clean(long(jpeg))).equals(long(await clean(jpeg)))).toBe(true)

      padding.writeUInt32BE(padding.length - 12)
      const padded = (inner) => Buffer.concat([inner.subarray(0, 33), padding, inner.subarray(33)])
      expect((await clean(padded(png))).equals(padded(await clean(png)))).toBe(true)
    }
  }
})

test("a JPEG's extended XMP is cleaned across its segments, and so is a motion photo's clip", async () => {
  function segment(text) {
    const bytes = Buffer.from(`\xff\xe1..http://ns.adobe.com/xmp/extension/\0${'0'.repeat(40)}${text}`, 'latin1')
    bytes.writeUInt16BE(bytes.length - 2, 2)
    return bytes
  }
  const jpeg = (first, second, box) =>
    Buffer.concat([Buffer.from('ffd8', 'hex'), segment(first), segment(second), Buffer.from(box, 'latin1')])
  const before = jpeg('<a b="c" drone:GpsLat', 'itude="48.8"/>', '\0\0\0\x16\xa9xyz\0\x0a\x15\xc7+48.8+2.2/')
  const after = jpeg('<a b="c"             ', '            />', `\0\0\0\x16free${'\0'.repeat(14)}`)
  expect(await clean(before)).toEqual(after)
})

test.each([
  ['Android', 'mp42', '\0\0\0\x16\xa9xyz\0\x0a\x15\xc7+48.8+2.2/', `\0\0\0\x16free${'\0'.repeat(14)}`],
  ['an iPhone', 'qt  ', '\0\0\0\x1adata\0\0\0\x01\0\0\0\0+48.8+2.2/', '\0\0\0\x1adata\0\0\0\x01\0\0\0\0          '],
  [
    'ffmpeg',
    'isom',
    '\0\0\0\x23loci\0\0\0\0\x15\xc7\0\0\0\x02\x33\x33\0\x30\xcc\xcc\0\0\0\0earth\0\0',
    `\0\0\0\x23free${'\0'.repeat(27)}`,
  ],
])('a video from %s loses its position, and nothing else', async (_maker, brand, before, after) => {
  const title = '\0\0\0\x17data\0\0\0\x01\0\0\0\0+1 boat'
  const video = (box) =>
    Buffer.from(`\0\0\0\x10ftyp${brand}\0\0\0\0${'frames'.repeat(100_000)}${box}${title}`, 'latin1')
  expect((await clean(video(before))).equals(video(after))).toBe(true)
})

test('a file that is no photo is left alone, whatever it holds', async () => {
  const archive = Buffer.concat([Buffer.from('PK'), photo('harbour.jpg')])
  expect(await clean(archive)).toEqual(archive)
})

test('a photo that is nothing but metadata is refused', async () => {
  await expect(clean(Buffer.alloc(1_000_000, 'II*\0'))).rejects.toThrow('too much metadata')
})

fuzz(
  'a damaged photo is cleaned or refused, and never fails the relay',
  fc.asyncProperty(
    fc.constantFrom(...names.map(photo)),
    fc.array(fc.tuple(fc.nat(1200), fc.constantFrom(0, 1, 0x7f, 0xff)), { maxLength: 8 }),
    fc.nat(4000),
    async (sample, changes, length) => {
      const bytes = Buffer.from(sample.subarray(0, length))
      for (const [at, byte] of changes) bytes[at] = byte
      await clean(bytes).catch((error) => expect(error.code).toBe('invalid_image'))
    },
  ),
)
