import { expect, test } from 'vitest'
import { png } from '../support/images.ts'
import { useScene } from '../support/mcp-scene.ts'
import { freePort } from '../support/ports.ts'
import { startProgramClock } from '../support/program-clock.ts'
import { startHttpProxy } from '../support/proxies.ts'

const scene = useScene()

test('a waiting call outlives a kill -9 of the relay, directly and behind a proxy that answers 502', async () => {
  const proxy = await scene.proxy()
  const shims = [await scene.shim(), await scene.shim({ url: proxy.url })]
  const results = shims.map((shim, index) => shim.ask({ message: `Survive ${index}?` }))
  const questions = [await scene.open('Survive 0?'), await scene.open('Survive 1?')]
  const polls = () => proxy.seen.filter((line) => line.includes('?wait=')).length
  await expect.poll(polls).toBeGreaterThan(0)

  await scene.relay.kill('SIGKILL')
  await expect.poll(polls).toBeGreaterThan(polls() + 2)
  await scene.relay.start()
  for (const [index, question] of questions.entries()) {
    await scene.answer(question, { text: `Survived ${index}` })
    expect((await results[index]).text).toContain(`Survived ${index}`)
  }
})

test('after a kill -9 of the shim the question stays open, and a new shim resumes it', async () => {
  const first = await scene.shim({ wait: 0.1 })
  const { handle } = await first.ask({ message: 'Outlive me?' })
  const question = await scene.open('Outlive me?')
  await first.kill('SIGKILL')
  await scene.presence(question, 'gone')

  const result = (await scene.shim()).ask({ resume: handle })
  await scene.presence(question, 'waiting')
  await scene.answer(question, { text: 'Outlived' })
  expect((await result).text).toContain('Outlived')
})

test('after a kill -9 in the middle of a call, a new shim’s identical call rejoins the question', async () => {
  const first = await scene.shim()
  first.ask({ message: 'Rejoin me?' }).catch(() => {})
  const question = await scene.open('Rejoin me?')
  await first.kill('SIGKILL')
  await scene.presence(question, 'gone')

  const result = (await scene.shim({ cwd: first.directory })).ask({ message: 'Rejoin me?' })
  await scene.presence(question, 'waiting')
  await scene.answer(question, { text: 'Rejoined' })
  expect((await result).text).toContain('Rejoined')
  expect(await scene.all('Rejoin me?')).toHaveLength(1)
})

test('a lost reply to the create makes no duplicate', async () => {
  const proxy = await scene.proxy()
  let creates = 0
  proxy.meddle = (line) => line === 'POST /api/v1/questions' && ++creates === 1 && 'lose reply'
  const { text } = await scene.exchange(
    await scene.shim({ url: proxy.url }),
    { message: 'Once?' },
    { text: 'Just once' },
  )

  expect(text).toContain('Just once')
  expect(creates).toBe(2)
  expect(await scene.all('Once?')).toHaveLength(1)
})

test('an answer whose receipt is delayed by an outage is not replayed for an identical call', async () => {
  const proxy = await scene.proxy()
  const shim = await scene.shim({ url: proxy.url })
  let refusalsLeft = Infinity
  proxy.meddle = (line) => line.endsWith('/received') && refusalsLeft-- > 0 && '502'
  await scene.exchange(shim, { message: 'Delete it?' }, { text: 'This one' })
  refusalsLeft = 3
  const { text } = await scene.exchange(shim, { message: 'Delete it?' }, { text: 'Not that one' })

  expect(text).toContain('Not that one')
  expect(text).not.toContain('This one')
})

test('during an outage a stored question checks in, and one that was never stored is an error with the fix', async () => {
  const clock = await startProgramClock()
  const proxy = await scene.proxy()
  const shim = await scene.shim({ url: proxy.url, wait: 0.1, env: clock.env })
  const { handle } = await shim.ask({ message: 'Stored?' })
  proxy.meddle = () => '502'
  const seenBefore = proxy.seen.length
  const closed = await scene.shim({ url: `http://127.0.0.1:${await freePort()}`, wait: 0.1, env: clock.env })
  const results = Promise.all([
    shim.ask({ resume: handle }),
    shim.ask({ message: 'Never stored?' }),
    shim.notify({ message: 'Never sent' }),
    closed.ask({ message: 'Never stored?' }),
  ])
  // Of these calls, only the update begins by reading the relay's version.
  await expect.poll(() => proxy.seen.slice(seenBefore)).toContain('GET /api/v1/relay')
  const [resumed, asked, notified, refused] = await clock.runUntil(results)

  expect(resumed.isError).toBeUndefined()
  expect(resumed.text).toMatch(/^WAITING.*not approval.*resume=".*HTTP 502/s)
  for (const result of [asked, notified]) {
    expect(result).toMatchObject({ isError: true, handle: undefined, text: expect.stringMatching(/502.*Check that/) })
  }
  expect(refused).toMatchObject({ isError: true, text: expect.stringMatching(/ECONNREFUSED.*Check that/) })
})

test('an image that the relay cannot take stops neither the question nor the answer', async () => {
  const proxy = await scene.proxy()
  proxy.meddle = (line) => line.includes('/attachments') && '502'
  const clock = await startProgramClock()
  const shim = await scene.shim({ url: proxy.url, wait: 0.1, env: clock.env })
  const message_images = [`data:image/png;base64,${png().toString('base64')}`]
  const { handle } = await shim.ask({ message: 'Any picture?' })
  const { id } = (await scene.ada.post('/attachments', png())).body
  await scene.answer(await scene.open('Any picture?'), { text: 'See mine', attachments: [id] })

  const answered = shim.ask({ resume: handle })
  await expect.poll(() => proxy.seen).toContain(`GET /api/v1/attachments/${id}`)
  await clock.advance(5_000)
  expect((await answered).text).toMatch(/See mine.*an image that could not be fetched/s)

  const asked = shim.ask({ message: 'No picture?', message_images })
  await expect.poll(() => proxy.seen).toContain('POST /api/v1/attachments')
  // Most of the upload's 3 s. The rest of the call's time is for asking, which takes real time.
  await clock.advance(2_000)
  expect((await asked).text).toMatch(/^WAITING.*was not attached: the upload failed/s)
})

test.each(['SIGTERM', 'SIGKILL'])('the person is told of a slow upload that %s cuts short', async (signal) => {
  const proxy = await scene.proxy()
  proxy.meddle = (line) => line.includes('/attachments') && new Promise(() => {})
  const clock = await startProgramClock()
  const shim = await scene.shim({ url: proxy.url, env: clock.env })
  const sent = shim.notify({ message: signal, message_images: [`data:image/png;base64,${png().toString('base64')}`] })
  await expect.poll(() => proxy.seen).toContain('POST /api/v1/attachments')
  await clock.advance(10_000)
  expect((await sent).text).toContain('follows in an update')
  const { id } = (await scene.ada.get('/runs')).body.items.find(({ lastUpdate }) => lastUpdate === signal)

  await shim.kill(signal)
  const read = async () => (await scene.ada.get(`/runs/${id}`)).body
  await expect.poll(read).toMatchObject({ lastUpdate: expect.stringContaining('did not arrive'), live: false })
})

test('a token that is revoked while its call waits ends the call with the fix', async () => {
  const { token, id } = await scene.newToken()
  const result = (await scene.shim({ token })).ask({ message: 'Revoked?' })
  await scene.open('Revoked?')
  await scene.ada.delete(`/tokens/${id}`)
  expect(await result).toMatchObject({ isError: true, text: expect.stringMatching(/revoked.*beckon login/) })
})

test('the shim goes through the proxy that the environment names, and names it when that fails', async () => {
  const proxy = await startHttpProxy({ to: scene.relay.port })
  const plain = await scene.shim({ url: 'http://relay.test', env: { HTTP_PROXY: proxy.url } })
  expect((await plain.notify({ message: 'Forwarded' })).text).toMatch(/^SENT/)
  expect(proxy.seen.map(({ target }) => target)).toContain('http://relay.test/api/v1/updates')
  await plain.close()

  const clock = await startProgramClock()
  const secure = await scene.shim({ url: 'https://relay.test', env: { ...clock.env, https_proxy: proxy.url } })
  // The relay speaks no TLS, so the tunnel opens and the handshake then fails.
  const tunnelled = secure.notify({ message: 'Tunnelled' })
  await expect.poll(() => proxy.seen.map(({ target }) => target)).toContain('relay.test:443')
  expect((await clock.runUntil(tunnelled)).text).toContain(`the proxy ${proxy.url} in https_proxy`)
})
