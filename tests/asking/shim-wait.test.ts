import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { png } from '../support/images.ts'
import { useScene } from '../support/mcp-scene.ts'

const scene = useScene()
const brief = { wait: 0.1 }

/** Asks, and cancels the call once the question is open. */
async function askAndCancel(shim, args) {
  const abort = new AbortController()
  const cancelled = shim.ask(args, { signal: abort.signal }).catch(() => {})
  const question = await scene.open(args.message)
  abort.abort()
  await cancelled
  return question
}

test('at the end of its budget a call checks in with a new handle, and any handle gives the answer', async () => {
  const shim = await scene.sharedShim(brief)
  const first = await shim.ask({ message: 'Which order?', predefined_options: ['By price', 'By sales'] })
  const second = await shim.ask({ resume: first.handle })

  expect(first.isError).toBeUndefined()
  expect(first.text).toMatch(/^WAITING: there is no answer yet\. This is not approval\./)
  expect(first.text).toContain('nobody could be notified')
  expect(first.text).not.toContain('By ')
  expect(second.handle).not.toBe(first.handle)
  const question = await scene.open('Which order?')
  await scene.presence(question, 'between_calls')

  await scene.answer(question, { choices: [1] })
  expect((await scene.read(question)).answer.receivedAt).toBeNull()
  expect((await shim.ask({ resume: first.handle })).text.match(/By \w+/g)).toEqual(['By sales'])
  expect((await shim.ask({ resume: second.handle })).text).toMatch(/had this answer before.*Which order\?.*By sales/s)
})

test('the user’s check-in interval lowers the budget, and their text never replaces the fixed words', async () => {
  await scene.settings({ checkInSeconds: 1, checkInText: 'Tidy the docs meanwhile.' })
  const { text } = await (await scene.sharedShim()).ask({ message: 'Lowered?' })
  expect(text).toMatch(/not approval.*resume=".*Tidy the docs meanwhile\./s)
})

test('the budget is the client’s own, and neither the model’s timeout nor a longer interval changes it', async () => {
  await scene.settings({ checkInSeconds: 3_000 })
  const shim = await scene.shim({ wait: 'soon', name: 'codex-mcp-client', sdk: 2 })
  const { question } = await scene.exchange(shim, { message: 'How long?', timeout: 1 }, { text: 'Long' })
  expect((question.agent.checkInAt - question.agent.since) / 1000).toBeCloseTo(280, -2)
  expect(shim.stderr()).toContain('ignoring BECKON_WAIT_SECONDS="soon"')
})

test.each([1, 2])(
  'under SDK %i, a waiting call sends progress, and says so if its question is withdrawn',
  async (sdk) => {
    const shim = await scene.sharedShim({ sdk })
    const progress = []
    const result = shim.ask({ message: `Moot ${sdk}?` }, { onprogress: (event) => progress.push(event) })
    const question = await scene.open(`Moot ${sdk}?`)
    await expect.poll(() => progress[0]).toMatchObject({ progress: 1 })
    await scene.ada.agent.post(`/questions/${question.id}/withdraw`)
    expect((await result).text).toMatch(/^WITHDRAWN.*not approval/)
  },
)

test('an identical call rejoins its question until the answer is received, and is then a new one', async () => {
  const shim = await scene.sharedShim(brief)
  const args = { message: 'Again?', predefined_options: ['Once more'] }
  await shim.ask(args)
  await shim.ask(args)
  expect(await scene.all('Again?')).toHaveLength(1)

  await scene.answer(await scene.open('Again?'), { choices: [0] })
  expect((await shim.ask(args)).text).toContain('Once more')
  expect((await shim.ask(args)).text).toMatch(/^WAITING/)
  expect(await scene.all('Again?')).toHaveLength(2)
})

test('the same words about a changed screenshot are a new question', async () => {
  const shim = await scene.sharedShim(brief)
  for (const width of [1, 1, 2]) {
    writeFileSync(join(shim.directory, 'shot.png'), png({ width }))
    await shim.ask({ message: 'Better now?', message_images: ['shot.png'] })
  }
  expect(await scene.all('Better now?')).toHaveLength(2)
})

test('a handle holds beside its own content, and is stale beside other content or once received', async () => {
  const shim = await scene.sharedShim(brief)
  const args = { message: 'Migrate?', predefined_options: ['Tonight'] }
  const { handle: resume } = await shim.ask(args)
  const elsewhere = await scene.shim(brief)
  await elsewhere.ask({ ...args, resume })
  await elsewhere.ask({ message: 'Migrate?', resume })
  expect(await scene.all('Migrate?')).toHaveLength(1)

  await scene.answer(await scene.open('Migrate?'), { choices: [0] })
  const other = await shim.ask({ ...args, message: 'Wipe the disk?', resume })
  expect(other.text).toMatch(/^WAITING.*asked as a new question/s)
  expect(other.text).not.toContain('Tonight')
  expect((await shim.ask({ ...args, resume })).text).toMatch(/^ANSWERED.*Tonight/s)
  expect((await shim.ask({ ...args, resume })).text).toMatch(/^WAITING/)
  expect(await scene.all('Migrate?')).toHaveLength(2)
})

test.each([1, 2])(
  'under SDK %i, the answer to a cancelled call rides along with the next result, once',
  async (sdk) => {
    const shim = await scene.sharedShim({ sdk })
    const message = `Force-push ${sdk}?`
    const earlier = await askAndCancel(shim, { message, predefined_options: ['Push it', 'Leave it'] })
    await scene.presence(earlier, 'gone')
    await scene.answer(earlier, { choices: [0] })
    expect((await scene.read(earlier)).answer.receivedAt).toBeNull()

    const { text } = await scene.exchange(shim, { message: `Deploy ${sdk}?` }, { kind: 'decline' })
    const [own, late] = text.split('\n\n')
    expect(own).toMatch(/^DECLINED/)
    expect(late).toMatch(/^SEPARATELY.*no answer to the present call.*Force-push.*They chose: `Push it`$/s)
    await scene.received(earlier)
    expect((await shim.notify({ message: 'Done' })).text).not.toContain('Push it')
  },
)

test('a call that is cancelled while its question is being stored is rejoined by the next', async () => {
  const proxy = await scene.proxy()
  const shim = await scene.shim({ ...brief, url: proxy.url })
  const abort = new AbortController()
  const settingsRead = () => proxy.seen.filter((line) => line === 'GET /api/v1/agent').length
  let second: Promise<unknown>
  proxy.meddle = async (line) => {
    if (line !== 'POST /api/v1/questions' || second) return
    abort.abort()
    second = shim.ask({ message: 'Hasty?' })
    await expect.poll(settingsRead).toBe(2)
  }
  await shim.ask({ message: 'Hasty?' }, { signal: abort.signal }).catch(() => {})
  await second
  expect(await scene.all('Hasty?')).toHaveLength(1)
})

test('a cancel that follows a result, as some clients send, does not undo its receipt', async () => {
  const shim = await scene.shim()
  const { question } = await scene.exchange(shim, { message: 'Cancel after?' }, { text: 'Heard once' })
  await shim.client.notification({ method: 'notifications/cancelled', params: { requestId: 1 } })
  await scene.received(question)
  expect((await shim.notify({ message: 'Done' })).text).not.toContain('Heard once')
})

test('a shim holds one request, however many of its calls wait', async () => {
  const proxy = await scene.proxy()
  const shim = await scene.shim({ url: proxy.url })
  const [results, questions] = [[], []]
  // One at a time, since a watch that overtakes the one before it leaves that one held until its time is up.
  for (const message of ['Left?', 'Right?']) {
    results.push(shim.ask({ message }))
    questions.push(await scene.open(message))
    await expect.poll(proxy.held).toEqual([expect.stringContaining('/watch')])
  }
  for (const question of questions) await scene.answer(question, { text: 'Either' })
  for (const result of results) expect((await result).text).toMatch(/^ANSWERED/)
  expect(proxy.seen.filter((line) => /questions.*wait=/.test(line))).toEqual([])
})
