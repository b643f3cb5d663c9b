import fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatName } from './decode.ts'

test.each([
  ['HEIC', '\0\0\0\x18ftypheic', 'photo.jpg'],
  ['AVIF', '\0\0\0\x1cftypmif1\0\0\0\0mif1avif', 'photo'],
  ['TIFF', 'II*\0', 'scan.png'],
  ['PDF', '%PDF-1.7', 'page'],
  ['SVG', '\xef\xbb\xbf<?xml version="1.0"?>\r\n<!-- logo -->\r\n<svg>', 'logo.txt'],
  ['CR3', 'unknown bytes', 'raw.cr3'],
  ['PNG', '', 'empty.png'],
  [null, 'unknown bytes', 'README'],
])('%s is the name for %j in %s', async (format, bytes, name) => {
  expect(await formatName(new File([Buffer.from(bytes, 'latin1')], name))).toBe(format)
})

test('any file gets a short name or none', async () => {
  const isNamed = async (bytes, name) => {
    expect((await formatName(new File([bytes], name))) ?? 'none').toMatch(/^[\w ]{1,8}$/)
  }
  await fc.assert(fc.asyncProperty(fc.uint8Array(), fc.string(), isNamed), { seed: 5 })
})
