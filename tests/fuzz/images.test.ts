import { readImageHeader } from '@beckon/contract/image'
import { readDataUrl } from '@beckon/tools/images'
import fc from 'fast-check'
import { expect } from 'vitest'
import { png } from '../support/images.ts'
import { fuzz, textFrom } from './support.ts'

const bytesOf = (text) => Buffer.from(text, 'latin1')
const samples = [
  png(),
  Buffer.from('ffd8ffe000044a46ffc0000b080010002001011100ffda', 'hex'),
  bytesOf('GIF89a\x10\0\x20\0\0\0\0'),
  ...['VP8 ', 'VP8L', 'VP8X'].map((kind) =>
    bytesOf(`RIFF\x20\0\0\0WEBP${kind}\x0a\0\0\0\x2f\0\0\x9d\x01\x2a\x10\0\x10\0\0\0`),
  ),
  bytesOf('\xff\xd8\xff\x10ftypavif\0\0\0\0\0\0\0\x10meta\0\0\0\0'),
  bytesOf('<?xml version="1.0"?><!-- a --><!DOCTYPE svg [<!ENTITY a "b">]><svg/>'),
]
const change = fc.tuple(fc.nat(), fc.oneof(fc.constantFrom(0, 0x7f, 0x80, 0xff), fc.nat(255)))

fuzz(
  'a damaged image has a usable header or none',
  fc.property(
    fc.constantFrom(...samples),
    fc.array(change, { maxLength: 5 }),
    fc.nat(80),
    (sample, changes, length) => {
      const bytes = Buffer.from(sample)
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte
      const header = readImageHeader(bytes.subarray(0, length))
      if (!header || header.mediaType === 'image/svg+xml') return
      for (const side of [header.width, header.height])
        expect(Number.isInteger(side) && side > 0 && side < 2 ** 31).toBe(true)
      // An upload is judged by its first chunk.
      expect(readImageHeader(bytes)).toEqual(header)
    },
  ),
)

fuzz(
  'a data: URL gives the bytes that its escapes stand for',
  fc.property(textFrom(['%', '%4', '%41', '%fF', '%25', 'g', '0', ',', 'é', 'İ']), (data) => {
    const expected = Buffer.from(data)
      .toString('latin1')
      .replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    expect(readDataUrl(`data:,${data}`)).toEqual(bytesOf(expected))
  }),
)
