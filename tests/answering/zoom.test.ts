import { expect, test } from 'vitest'
import { button, useInbox } from '../support/browser-inbox.ts'
import { drag, touch } from '../support/gestures.ts'
import { png } from '../support/images.ts'

const inbox = useInbox()

async function view(size) {
  const { page } = await inbox.read({ message: 'Where?', images: [png({ width: 1600, height: 1000 })] }, { size })
  await button(page, 'Image 1 of 1').click()
  // It has no size until then.
  await page.locator('dialog img').evaluate((image) => image.decode())
  return page
}

const near = (pixels: number) => expect.toSatisfy((value) => Math.abs(value - pixels) < 2)

/** The image's box now, with its scale against the box that it had at first. */
async function follow(image) {
  const fitted = await image.boundingBox()
  const box = async () => {
    const { x, y, width } = await image.boundingBox()
    return { x: Math.round(x), y: Math.round(y), scale: Number((width / fitted.width).toFixed(2)) }
  }
  return { fitted, box, first: await box() }
}

test('the wheel zooms about the pointer, the image cannot be dragged away, and a double click fits it again', async () => {
  const page = await view('desktop')
  const { fitted, box, first } = await follow(page.locator('dialog img'))
  await page.mouse.move(fitted.x + 400, fitted.y + 200)
  await page.mouse.wheel(0, -280)
  await expect.poll(box).toEqual({ x: near(fitted.x - 400), y: near(fitted.y - 200), scale: 2 })
  await drag(page, 'desktop', [
    { x: 100, y: 150 },
    { x: 1200, y: 700 },
  ])
  await expect.poll(box).toEqual({ x: near(0), y: near(fitted.y), scale: 2 })
  await page.mouse.dblclick(600, 400)
  await expect.poll(box).toEqual(first)
})

test('a double tap zooms in, and another fits the image again', async () => {
  const page = await view('phone')
  const { box, first } = await follow(page.locator('dialog img'))
  const session = await page.context().newCDPSession(page)
  const doubleTap = () =>
    Promise.all(
      ['touchStart', 'touchEnd', 'touchStart', 'touchEnd'].map((type) =>
        session.send('Input.dispatchTouchEvent', {
          type,
          touchPoints: type === 'touchEnd' ? [] : [{ x: 100, y: 420 }],
        }),
      ),
    )
  await doubleTap()
  await expect.poll(box).toMatchObject({ x: -200, scale: 3 })
  await doubleTap()
  await expect.poll(box).toEqual(first)
})

test('while drawing, Ctrl and the wheel zoom, the wheel alone scrolls, and a drag draws without moving the image', async () => {
  const page = await view('desktop')
  await button(page, 'Annotate').click()
  const { box } = await follow(page.locator('dialog canvas'))
  await page.mouse.move(640, 400)
  await page.keyboard.down('Control')
  await page.mouse.wheel(0, -120)
  await page.keyboard.up('Control')
  await expect.poll(box).toMatchObject({ scale: 2 })
  const { x, y } = await box()
  await page.mouse.wheel(30, 50)
  const scrolled = { x: x - 30, y: y - 50, scale: 2 }
  await expect.poll(box).toEqual(scrolled)
  await drag(page, 'desktop', [
    { x: 400, y: 300 },
    { x: 600, y: 450 },
  ])
  await expect.poll(() => button(page, 'Undo').getAttribute('aria-disabled')).toBe('false')
  expect(await box()).toEqual(scrolled)
})

test('a second finger that joins a stroke makes it a pinch, and one finger then draws again', async () => {
  const page = await view('phone')
  await button(page, 'Annotate').click()
  const { box } = await follow(page.locator('dialog canvas'))
  const session = await page.context().newCDPSession(page)
  const send = (type, ...xs) =>
    session.send('Input.dispatchTouchEvent', { type, touchPoints: xs.map((x, id) => ({ x, y: 400, id })) })
  await send('touchStart', 120)
  await send('touchMove', 160)
  await send('touchStart', 160, 220)
  await send('touchMove', 100, 280)
  await send('touchEnd')
  await expect.poll(box).toMatchObject({ scale: 3 })
  expect(await button(page, 'Undo').getAttribute('aria-disabled')).toBe('true')
  const pinched = await box()
  await touch(page, [[{ x: 100, y: 300 }], [{ x: 180, y: 380 }], [{ x: 260, y: 460 }]])
  await expect.poll(() => button(page, 'Undo').getAttribute('aria-disabled')).toBe('false')
  expect(await box()).toEqual(pinched)
})
