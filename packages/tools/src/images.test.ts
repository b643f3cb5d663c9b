import fc from 'fast-check'
import { expect, test } from 'vitest'
import { notAttached, readDataUrl, readImages } from './images.ts'

test('a data: URL gives its bytes back, in base64 or percent-encoded', () => {
  const property = fc.property(fc.uint8Array(), (bytes) => {
    const data = Buffer.from(bytes)
    expect(readDataUrl(`data:image/png;base64,${data.toString('base64')}`)).toEqual(data)
    expect(readDataUrl(`data:;BASE64,${encodeURIComponent(data.toString('base64'))}`)).toEqual(data)
    expect(readDataUrl(`data:,${data.toString('hex').replace(/../g, '%$&')}`)).toEqual(data)
  })
  fc.assert(property, { seed: 3 })
})

test('an SVG written straight into a data: URL keeps its percent signs and its script', () => {
  const svg = '<svg width="100%"><text>你好</text></svg>'
  expect(readDataUrl(`data:image/svg+xml;utf8,${svg}`).toString()).toBe(svg)
})

test('a false or broken image header ends as an image or a short warning, never as an error', async () => {
  const starts = ['89504e470d0a1a0a', 'ffd8ff', '474946383961', '524946460000000057454250', '3c3f786d6c', '']
  const source = fc.oneof(
    fc.string({ unit: 'binary', size: 'large' }).map((text) => `data:${text}`),
    fc
      .tuple(fc.constantFrom(...starts), fc.uint8Array({ maxLength: 60 }))
      .map(([start, rest]) => `data:;base64,${Buffer.concat([Buffer.from(start, 'hex'), rest]).toString('base64')}`),
  )
  const property = fc.asyncProperty(source, async (url) => {
    const { images, warnings } = await readImages([url], async (given) => readDataUrl(given))
    expect(images.length + warnings.length).toBe(1)
    for (const warning of warnings) expect(warning).toMatch(/^The image .{1,400} was not attached: .+\.$/s)
  })
  await fc.assert(property, { seed: 3, numRuns: 500 })
})

test('a warning leaves out the password and the query of a URL', () => {
  expect(notAttached('https://me:hunter2@cdn.example/a.png?sig=secret', 'it is gone')).toBe(
    'The image "https://cdn.example/a.png" was not attached: it is gone.',
  )
})

test('a data: URL is read up to the limit, however it is written, and refused past it', () => {
  const most = 10 * 2 ** 20
  expect(readDataUrl(`data:,${'%41'.repeat(most)}`).length).toBe(most)
  const wrapped = Buffer.alloc(most).toString('base64').replace(/.{64}/g, '$&\r\n')
  expect(readDataUrl(`data:;base64,${wrapped}`).length).toBe(most)
  for (const data of ['%41'.repeat(most + 1), '%'.repeat(most + 1), 'a'.repeat(most + 1)]) {
    expect(() => readDataUrl(`data:,${data}`)).toThrow('10 MiB')
  }
})
