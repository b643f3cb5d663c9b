import { expect, onTestFinished, test } from 'vitest'
import { expectAccessible, lanUrl } from '../support/browser.ts'
import { button, useInbox } from '../support/browser-inbox.ts'
import { drag, touch, transfer } from '../support/gestures.ts'
import { png } from '../support/images.ts'
import { phonePhoto, readPixels } from '../support/pixels.ts'
import { startService } from '../support/push.ts'

const inbox = useInbox()

const svg = Buffer.from(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20"><script>fetch("https://images.example")</script><rect width="40" height="20" fill="#00f"/></svg>',
)
const file = (name, buffer = png(), mimeType = 'image/png') => ({ name, mimeType, buffer })
const attached = (page) => page.getByRole('button', { name: /^Annotate image/ })

async function send(page, id) {
  await button(page, 'Send').click()
  const { answer } = (await inbox.user.agent.get(`/questions/${id}?wait=30`)).body
  const download = async (image) => ({ ...image, data: (await inbox.user.agent.get(`/attachments/${image.id}`)).body })
  return { text: answer.text, images: await Promise.all(answer.attachments.map(download)) }
}

async function choose(page, control, files) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, control).click()])
  await chooser.setFiles(files)
  return chooser.element()
}

test("the agent's images can be pinched, moved and turned through", async () => {
  const images = [png({ width: 600, height: 400 }), svg, png().subarray(0, 40)]
  const { page } = await inbox.read({ message: 'Which?', images }, { size: 'phone' })
  await page.getByText('This PNG image could not be shown').waitFor()
  await button(page, 'Image 1 of 3').click()
  const image = page.getByRole('dialog').locator('img')
  await image.evaluate((img) => img.decode())
  const { x, y, width, height } = await image.boundingBox()
  const across = (offset) => ({ x: x + width / 2 + offset, y: y + height / 2 })

  await touch(
    page,
    [30, 60, 90].map((reach) => [across(-reach), across(reach)]),
  )
  await expect.poll(async () => (await image.boundingBox()).width / width).toBeCloseTo(3, 1)
  const before = await image.boundingBox()
  await drag(page, 'phone', [across(0), across(-50), across(-100)])
  await expect.poll(async () => (await image.boundingBox()).x).toBeCloseTo(before.x - 100, 0)

  await button(page, 'Next image').tap()
  await page.getByRole('dialog', { name: 'Image 2 of 3' }).waitFor()
  await expectAccessible(page)
  await drag(page, 'phone', [across(-80), across(0), across(80)])
  await page.getByRole('dialog', { name: 'Image 1 of 3' }).waitFor()
  await page.keyboard.press('Escape')
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  expect(page.url()).toContain('/q/')
})

test('an image that fails before its first frame says so', async () => {
  const { page } = await inbox.read({ message: 'Which?', images: [png()] })
  await page.addInitScript(() => {
    new MutationObserver((_, observer) => {
      if (document.querySelector('.thumbnail img')?.dispatchEvent(new Event('error'))) observer.disconnect()
    }).observe(document, { childList: true, subtree: true })
  })
  await page.reload()
  await page.locator('.thumbnail').waitFor()
  await expect.poll(() => page.locator('.thumbnail').innerText()).toBe('This PNG image could not be shown')
})

test('a file that is pasted before the first frame is attached', async () => {
  const { page } = await inbox.read({ message: 'Show me' })
  await page.addInitScript(() => {
    new MutationObserver((_, observer) => {
      const clipboardData = new DataTransfer()
      clipboardData.items.add(new File(['A line'], 'early.txt'))
      const paste = new ClipboardEvent('paste', { clipboardData, bubbles: true })
      if (document.querySelector('.composer')?.dispatchEvent(paste)) observer.disconnect()
    }).observe(document, { childList: true, subtree: true })
  })
  await page.reload()
  await button(page, 'Remove early.txt').waitFor()
})

test("the holder of an answer link sees the agent's SVG and can send it back annotated", async () => {
  const bark = await startService()
  const channel = await inbox.user.post('/channels', { kind: 'bark', url: `${bark.url}/devicekey`, answerLinks: true })
  onTestFinished(async () => {
    await inbox.user.delete(`/channels/${channel.body.id}`)
    bark.close()
  })
  const { agent } = inbox.user
  const attachments = [(await agent.post('/attachments', svg)).body.id]
  const { id } = (await agent.post('/questions', { message: 'This logo?', attachments })).body
  const link = new URL((await bark.request()).json.url)
  const page = await inbox.open(link.pathname + link.hash, { user: undefined })

  await expect.poll(() => page.getByAltText('Image 1 of 1').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0)
  for (const name of ['Image 1 of 1', 'Annotate', 'Attach']) await button(page, name).click()
  await attached(page).waitFor()
  expect((await send(page, id)).images).toMatchObject([{ mediaType: 'image/png', width: 2000, height: 1000 }])
})

test('on plain HTTP a photo goes upright, small and without its location, and an unreadable image is named', async () => {
  const { id, page } = await inbox.read({ message: 'Show me' }, { origin: lanUrl(inbox.relay) })
  const photo = await phonePhoto(page, { width: 2400, height: 1800, place: 'Harbour Street 7' })
  expect(photo.length).toBeGreaterThan(3_000_000)
  await button(page, 'Add images or files').click()
  const input = await choose(page, 'Take a photo', file('photo.jpg', photo, 'image/jpeg'))
  expect(await input.getAttribute('capture')).toBe('environment')
  await attached(page).waitFor()
  await page.getByRole('textbox').fill('Here it is')
  await button(page, 'Add images or files').click()
  const heic = file('IMG_1.jpg', Buffer.from('\0\0\0\x18ftypheic\0\0\0\0mif1heic'), 'image/jpeg')
  await choose(page, 'Choose images', [heic, file('fine.png')])
  await page.getByText(/IMG_1\.jpg.*HEIC.*PNG or JPEG/).waitFor()
  await attached(page).nth(1).waitFor()

  const answer = await send(page, id)
  expect(answer).toMatchObject({ text: 'Here it is', images: [{}, { width: 8 }] })
  const [sent] = answer.images
  expect(sent.mediaType).toBe('image/jpeg')
  expect(sent.bytes).toBeLessThanOrEqual(1_000_000)
  expect(sent.height).toBeLessThanOrEqual(2000)
  expect(sent.width / sent.height).toBeCloseTo(3 / 4)
  expect(sent.data.includes('Harbour') || sent.data.includes('Exif')).toBe(false)
  const [red, green] = (await readPixels(page, sent.data)).at(sent.width - 10, 10)
  expect(red - green).toBeGreaterThan(240)
})

test('images come by file, paste and drop, can be removed, and stop at the limit', async () => {
  const { id, page } = await inbox.read({ message: 'Show me' }, { size: 'desktop' })
  await choose(page, 'Add images', [file('a.png', png({ width: 1 })), file('b.svg', svg, 'image/svg+xml')])
  await attached(page).nth(1).waitFor()
  const cells = { 'text/plain': '1\t2', 'text/html': '<table></table>' }
  expect(await transfer(page, 'paste', [file('cells.png')], cells), 'copied cells paste as text').toBe(true)
  await transfer(page, 'paste', [file('c.png', png({ width: 3 }))])
  await attached(page).nth(2).waitFor()
  await transfer(page, 'dragover', [file('d.png')])
  await page.getByText('Drop files to attach them').waitFor()
  await transfer(page, 'drop', Array(8).fill(file('d.png', png({ width: 4 }))))
  await page.getByText('Up to 10 images and files can be attached').waitFor()
  await button(page, 'Remove image 1').click()

  expect((await send(page, id)).images.map((image) => image.width)).toEqual([2000, 3, 4, 4, 4, 4, 4, 4, 4])
})

test('a region of the screen can be captured on a desktop', async () => {
  const { id, page } = await inbox.read({ message: 'Show me' }, { size: 'desktop' })
  await button(page, 'Capture the screen').click()
  const canvas = page.getByRole('dialog', { name: /select a region/ }).locator('canvas')
  const { x, y } = await canvas.boundingBox()
  await drag(page, 'desktop', [
    { x: x + 100, y: y + 100 },
    { x: x + 400, y: y + 200 },
  ])
  await button(page, 'Attach').click()
  await attached(page).waitFor()
  const [{ width, height }] = (await send(page, id)).images
  expect(width / height).toBeCloseTo(3, 1)
})
