import { expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, useInbox } from '../support/browser-inbox.ts'
import { drag, transfer } from '../support/gestures.ts'
import { png } from '../support/images.ts'
import { openQuestion } from '../support/mcp.ts'
import { readPixels } from '../support/pixels.ts'

const inbox = useInbox()

const grey = [200, 200, 200]
const inks = {
  Red: [240, 45, 45],
  Green: [23, 179, 83],
  Blue: [31, 111, 255],
  Yellow: [255, 210, 30],
  Black: [17, 17, 17],
}
const picture = png({ width: 1600, height: 1200, colour: grey })

/** Works the annotator by points of the uncropped picture. */
function annotator(page, size) {
  async function onScreen(points) {
    const box = await page.locator('dialog canvas').boundingBox()
    return points.map(([x, y]) => ({ x: box.x + (x / 1600) * box.width, y: box.y + (y / 1200) * box.height }))
  }
  async function pick(...names) {
    for (const name of names) await page.getByRole('radio', { name, exact: true }).check()
  }
  return {
    async draw(choices, ...points) {
      await pick(...choices)
      await drag(page, size, await onScreen(points))
    },
    async write(colour, point, text) {
      await pick('Text', colour)
      const [{ x, y }] = await onScreen([point])
      await (size === 'phone' ? page.touchscreen.tap(x, y) : page.mouse.click(x, y))
      await page.getByRole('textbox', { name: 'Text to add' }).waitFor()
      await page.keyboard.type(text)
    },
  }
}

test('the agent receives the very pixels that a finger drew on its image', async () => {
  const shim = await inbox.shim()
  const message = 'What is wrong?'
  const result = shim.ask({ message, message_images: [`data:image/png;base64,${picture.toString('base64')}`] })
  const page = await inbox.open(`/q/${(await openQuestion(inbox.user, message)).id}`, { size: 'phone' })
  await button(page, 'Image 1 of 1').click()
  await button(page, 'Annotate').click()

  const { draw, write } = annotator(page, 'phone')
  await draw(['Rectangle', 'Red'], [600, 500], [300, 300])
  await draw(['Ellipse', 'Green'], [800, 300], [1200, 500])
  await draw(['Pen', 'Yellow'], [800, 600], [1000, 600], [1000, 800])
  await write('Black', [300, 900], 'HHHH')
  await draw(['Arrow', 'Blue'], [300, 700], [600, 700])
  await draw(['Pen'], [1100, 900], [1300, 900])
  for (const name of ['Undo', 'Undo', 'Redo']) await button(page, name).click()
  await expectAccessible(page)
  await draw(['Crop'], [200, 200], [1400, 1000])
  await button(page, 'Attach').click()
  await button(page, 'Annotate image 1').waitFor()
  await button(page, 'Send').click()

  const { images } = await result
  expect(images).toMatchObject([{ type: 'image', mimeType: 'image/png' }])
  const received = await readPixels(page, Buffer.from(images[0].data, 'base64'))
  expect(received.width).toBeCloseTo(1200, -1)
  expect(received.height).toBeCloseTo(800, -1)
  const at = (x, y) => received.at(x - 200, y - 200)
  expect({
    rectangle: [at(450, 300), at(600, 400), at(450, 400)],
    ellipse: [at(1000, 300), at(800, 400), at(800, 300)],
    pen: [at(900, 600), at(1000, 700), at(900, 700)],
    arrow: [at(400, 700), at(575, 710), at(325, 710)],
    undone: at(1200, 900),
  }).toEqual({
    rectangle: [inks.Red, inks.Red, grey],
    ellipse: [inks.Green, inks.Green, grey],
    pen: [inks.Yellow, inks.Yellow, grey],
    arrow: [inks.Blue, inks.Blue, grey],
    undone: grey,
  })
  expect(Array.from({ length: 150 }, (_, x) => at(300 + x, 900))).toContainEqual(inks.Black)
})

test("a draft's image is replaced by its annotated copy, and marks are not thrown away unasked", async () => {
  const { id, page } = await inbox.read({ message: 'Show me' }, { size: 'desktop' })
  await button(page, 'Add images').waitFor()
  await transfer(page, 'paste', [{ name: 'a.png', mimeType: 'image/png', buffer: picture }])
  await button(page, 'Annotate image 1').click()
  const { draw, write } = annotator(page, 'desktop')
  await draw(['Rectangle'], [300, 300], [600, 500])
  await page.keyboard.press('Control+z')
  await page.keyboard.press('Control+Shift+z')
  await page.keyboard.press('Escape')
  await page.getByRole('dialog', { name: 'Discard your marks?' }).getByRole('button', { name: 'Cancel' }).click()
  await write('Black', [1590, 900], 'HHHH')
  await page.keyboard.press('Control+Enter')
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  expect((await inbox.user.get(`/questions/${id}`)).body.state).toBe('open')

  await button(page, 'Send').click()
  const { attachments } = (await inbox.user.agent.get(`/questions/${id}?wait=30`)).body.answer
  expect(attachments).toHaveLength(1)
  const { at } = await readPixels(page, (await inbox.user.get(`/attachments/${attachments[0].id}`)).body)
  expect(at(450, 300)).toEqual(inks.Red)
  const nearTheEdge = Array.from({ length: 100 }, (_, x) => at(1430 + x, 900))
  expect(nearTheEdge, 'text still being typed is kept, and moves in from the edge').toContainEqual(inks.Black)
})
