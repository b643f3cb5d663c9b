import { limits, Question } from '@beckon/contract'
import { describe, expect, test } from 'vitest'
import { answer, ask, held, newRun, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'

async function setUp(options?) {
  const relay = await startRelay(options)
  return { relay, ada: await relay.addUser('ada') }
}

const poll = (relay, agent, { id }) => held(relay, `question:${id}`, () => agent.get(`/questions/${id}?wait=60`))

describe('asking and answering', () => {
  test('a held poll returns the answer, and names who gave it', async () => {
    const { relay, ada } = await setUp()
    const question = await ask(ada.agent, { run: newRun({ project: 'My Project' }) })
    expect(Question.parse(question)).toMatchObject({ state: 'open', answer: null, owner: 'ada', forMe: true })
    expect(question.label).toMatch(/^my-project-\w{4}$/)

    const { reply } = await poll(relay, ada.agent, question)
    await answer(ada, question, { choices: [1], text: 'Not on a Friday' })
    expect((await reply).body).toMatchObject({
      state: 'answered',
      answer: { kind: 'reply', choices: [1], text: 'Not on a Friday', by: 'ada', attachments: [], receivedAt: null },
    })
  })

  test('a poll that hears no wake-up still returns the answer when its wait ends', async () => {
    const { relay, ada } = await setUp()
    const question = await ask(ada.agent)
    const { reply } = await poll(relay, ada.agent, question)
    relay.db.wakeups.deliver = () => {}
    await answer(ada, question)
    relay.clock.advance(60_000)
    expect((await reply).body.state).toBe('answered')
  })

  test.each([
    ['small', 'Go on?'],
    ['large', 'Long. '.repeat(20_000)],
  ])('a poll that is woken while its %s question is open waits on for the answer', async (_size, message) => {
    const { relay, ada } = await setUp()
    const question = await ask(ada.agent, { message })
    const { reply } = await poll(relay, ada.agent, question)
    relay.db.wakeups.wakeEveryone()
    expect((await reread(ada.agent, question)).state).toBe('open')
    await answer(ada, question)
    expect((await reply).body.state).toBe('answered')
  })

  test('a poll whose wait ends returns the question still open', async () => {
    const { ada } = await setUp()
    const { id } = await ask(ada.agent)
    expect((await ada.agent.get(`/questions/${id}?wait=0.05`)).body).toMatchObject({ state: 'open', answer: null })
  })

  test("an agent's reads of a large question go one at a time, and hold up nobody else", async () => {
    const { relay, ada } = await setUp()
    const message = 'Long. '.repeat(20_000).trim()
    const [large, small] = [await ask(ada.agent, { message }), await ask(ada.agent)]
    await answer(ada, large)
    const { read } = relay.db
    let [loaded, release] = [0, () => {}]
    const released = new Promise<void>((resolve) => (release = resolve))
    relay.db.read = async (work) => {
      const result = await read(work)
      if (result?.message === message && ++loaded) await released
      return result
    }

    const replies = ['0', '0', '60', '60'].map((wait) => ada.agent.get(`/questions/${large.id}?wait=${wait}`))
    await expect.poll(() => loaded).toBeGreaterThan(0)
    expect((await ada.agent.get(`/questions/${small.id}`)).status).toBe(200)
    expect((await ada.get('/questions?state=open')).body.items).toMatchObject([{ id: small.id }])
    const loadedAtOnce = loaded
    release()
    expect(loadedAtOnce).toBe(1)
    for (const reply of replies) expect((await reply).body).toMatchObject({ state: 'answered', message })
  })

  test('of 50 simultaneous answers exactly one wins, and it is the one stored', async () => {
    const { ada } = await setUp()
    const question = await ask(ada.agent)
    const replies = await Promise.all(
      Array.from({ length: 50 }, (_, n) => ada.post(`/questions/${question.id}/answer`, { text: `answer ${n}` })),
    )
    expect(replies.map((reply) => reply.status).sort()).toEqual([200, ...Array(49).fill(409)])
    const winner = replies.findIndex((reply) => reply.status === 200)
    expect((await reread(ada.agent, question)).answer.text).toBe(`answer ${winner}`)
  })

  test('simultaneous retries with one Idempotency-Key make one question and one answer', async () => {
    const { ada } = await setUp()
    const key = { headers: { 'idempotency-key': 'once' } }
    const tenTimes = (send) => Promise.all(Array.from({ length: 10 }, send))
    const asked = await tenTimes(() => ada.agent.post('/questions', { message: 'Once?' }, key))
    expect(new Set(asked.map(({ status, body }) => `${status} ${body.id}`))).toEqual(
      new Set([`201 ${asked[0].body.id}`]),
    )
    const answered = await tenTimes(() => ada.post(`/questions/${asked[0].body.id}/answer`, { text: 'Yes' }, key))
    expect(answered.map((reply) => reply.status)).toEqual(Array(10).fill(200))

    for (const other of [{ message: 'Something else?' }, { message: 'Once?', title: 'In production' }]) {
      const reply = await ada.agent.post('/questions', other, key)
      expect(reply).toMatchObject({ status: 409, body: { error: { code: 'idempotency_conflict' } } })
    }
  })

  test('a question and its answer survive a restart', async () => {
    const { relay, ada } = await setUp()
    const question = await ask(ada.agent)
    await relay.restart()
    await answer(ada, question)
    await relay.restart()
    expect((await reread(ada.agent, question)).answer.choices).toEqual([0])
  })

  test('NUL and lone surrogates are replaced, and a message at the limit is kept whole', async () => {
    const { ada } = await setUp()
    expect((await reread(ada, await ask(ada.agent, { message: 'a\0b\ud800' }))).message).toBe('a\uFFFDb\uFFFD')
    const message = '🚩'.repeat(limits.message)
    expect((await reread(ada, await ask(ada.agent, { message }))).message === message).toBe(true)
  })

  test("the sample question is in the user's language, and no token sees it", async () => {
    const { ada } = await setUp()
    await ada.patch('/settings', { language: 'zh-CN' })
    const { body } = await ada.post('/questions/sample')
    expect(body).toMatchObject({ title: '示例问题', state: 'open' })
    expect((await ada.agent.get(`/questions/${body.id}`)).status).toBe(404)
  })
})

describe('bad input', () => {
  test('a bad question is refused with its cause', async () => {
    const { ada } = await setUp()
    const cases = [
      [Buffer.from('{"message": '), 400, 'invalid_json', 'not valid JSON'],
      [[], 400, 'invalid_request', 'expected object'],
      [{}, 400, 'invalid_request', 'message'],
      [{ message: ' \n' }, 400, 'invalid_request', 'blank'],
      [{ message: 'a', options: ['Yes'] }, 400, 'invalid_request', 'options.0'],
      [{ message: 'a'.repeat(limits.message + 1) }, 400, 'limit_exceeded', '1,000,000'],
      [{ message: 'a', options: Array(51).fill({ label: 'x' }) }, 400, 'limit_exceeded', '50'],
      [{ message: 'a', attachments: ['nothing'] }, 400, 'unknown_attachment', 'nothing'],
      [Buffer.alloc(limits.questionBodyBytes + 1), 413, 'body_too_large', 'MiB'],
    ]
    for (const [body, status, code, words] of cases) {
      const error = { code, message: expect.stringContaining(words) }
      expect(await ada.agent.post('/questions', body)).toMatchObject({ status, body: { error } })
    }
    expect((await ada.get('/questions')).body.items).toEqual([])
  })

  test('a bad answer is refused, and the question stays open', async () => {
    const { ada } = await setUp()
    const question = await ask(ada.agent)
    const cases = [
      [{}, 'empty_answer'],
      [{ text: '  ' }, 'empty_answer'],
      [{ choices: [2] }, 'invalid_choice'],
      [{ choices: [-1] }, 'invalid_choice'],
      [{ choices: [0, 1] }, 'invalid_choice'],
      [{ choices: [0], kind: 'decline' }, 'invalid_choice'],
      [{ choices: [0.5] }, 'invalid_request'],
      [{ kind: 'approve' }, 'invalid_request'],
      [{ text: 'a'.repeat(limits.answerText + 1) }, 'limit_exceeded'],
    ]
    for (const [body, code] of cases) {
      expect(await ada.post(`/questions/${question.id}/answer`, body)).toMatchObject({
        status: 400,
        body: { error: { code } },
      })
    }
    expect((await ada.agent.post(`/questions/${question.id}/answer`, { choices: [0] })).status).toBe(403)
    expect((await reread(ada, question)).state).toBe('open')
  })
})

describe('closing without an answer', () => {
  test('a question expires after 24 hours, which wakes its poll and refuses an answer', async () => {
    const { relay, ada } = await setUp()
    const question = await ask(ada.agent)
    relay.clock.advance(24 * 3600_000 - 45_000)
    const { reply } = await poll(relay, ada.agent, question)
    relay.clock.advance(45_000)
    expect((await ada.post(`/questions/${question.id}/answer`, { choices: [0] })).body.error.message).toContain(
      'expired',
    )
    expect((await reply).body).toMatchObject({ state: 'expired', answer: null })
  })

  test('only the token that asked withdraws, and not once it is answered', async () => {
    const { relay, ada } = await setUp()
    const [open, answered] = [await ask(ada.agent), await answer(ada, await ask(ada.agent))]
    expect((await (await relay.addToken(ada)).post(`/questions/${open.id}/withdraw`)).status).toBe(404)
    expect((await ada.agent.post(`/questions/${open.id}/withdraw`)).body.state).toBe('withdrawn')
    expect((await ada.agent.post(`/questions/${open.id}/withdraw`)).status).toBe(200)
    expect((await ada.agent.post(`/questions/${answered.id}/withdraw`)).status).toBe(409)
  })

  test('turning remote mode off withdraws permissions alone', async () => {
    const { ada } = await setUp()
    const asked = [await ask(ada.agent, { kind: 'permission' }), await ask(ada.agent)]
    const states = () => Promise.all(asked.map(async (question) => (await reread(ada, question)).state))
    await ada.agent.put('/agent/remote-mode', { on: false })
    expect(await states()).toEqual(['withdrawn', 'open'])
  })
})

describe('lists and recipients', () => {
  async function setUpTeam() {
    const { relay, ada } = await setUp()
    const [bo, cy] = [await relay.addUser('bo'), await relay.addUser('cy', { admin: true })]
    return { relay, ada, bo, cy, team: await relay.addTeam('Platform', [ada, bo]) }
  }

  async function allPages(user, query) {
    const pages = []
    for (let cursor = ''; cursor !== null; ) {
      const { body } = await user.get(`/questions?${query}&cursor=${cursor}`)
      pages.push(body.items.map((question) => question.title))
      cursor = body.next
    }
    return pages
  }

  test("pages merge one's own questions with those routed to oneself and one's teams, each once", async () => {
    const { relay, ada, bo, cy } = await setUpTeam()
    const asked = []
    for (const [agent, to] of [
      [bo.agent],
      [ada.agent, 'platform'],
      [ada.agent],
      [bo.agent, 'Platform'],
      [ada.agent, ' BO '],
    ]) {
      relay.clock.advance(5)
      asked.push(await ask(agent, { to, title: String(asked.length) }))
    }
    expect(await allPages(bo, 'state=open&limit=3')).toEqual([['0', '1', '3'], ['4']])
    expect(await allPages(cy, 'state=open')).toEqual([[]])
    await answer(bo, asked[1])
    expect(await allPages(bo, 'state=answered')).toEqual([['1']])
    expect(await allPages(bo, 'limit=2')).toEqual([
      ['4', '3'],
      ['1', '0'],
    ])
    expect([(await reread(ada, asked[4])).forMe, (await reread(bo, asked[4])).forMe]).toEqual([false, true])
    expect((await bo.get(`/questions/${asked[2].id}`)).status).toBe(404)
    expect((await bo.get('/questions?cursor=nonsense')).status).toBe(400)
  })

  test('a page of very long questions ends early, and loses none', async () => {
    const { relay, ada } = await setUp()
    for (const title of '0123') {
      relay.clock.advance(5)
      await ask(ada.agent, { title, message: 'a'.repeat(limits.message) })
    }
    expect(await allPages(ada, 'state=open')).toEqual([['0', '1', '2'], ['3']])
  })

  test('a wrong `to` lists the valid names, and does not tell a stranger from nobody', async () => {
    const { ada } = await setUpTeam()
    for (const to of ['cy', 'zed']) {
      expect((await ada.agent.post('/questions', { message: 'Hi?', to })).body.error).toEqual({
        code: 'unknown_recipient',
        message: `to: "${to}" is not a teammate or a team of ada. Leave it out, or use one of: ada, bo, Platform (team).`,
      })
    }
  })

  test("a token's default team gets its questions, but never its permission prompts", async () => {
    const { relay, ada, bo, team } = await setUpTeam()
    const agent = await relay.addToken(ada, { team })
    expect((await ask(agent, { title: 'shared' })).recipients).toMatchObject([{ name: 'Platform', reason: 'asked' }])
    await ask(agent, { kind: 'permission' })
    await ask(agent, { to: 'ada' })
    expect(await allPages(bo, 'state=open')).toEqual([['shared']])
    expect((await agent.post('/questions', { message: 'rm?', kind: 'permission', to: 'bo' })).status).toBe(400)
  })
})
