import { expect, onTestFinished, test, vi } from 'vitest'
import { png } from '../../../../../tests/support/images.ts'
import { acceptingOutbound, dumpDatabase, outcome } from '../../testing/accounts.ts'
import { answer, ask, newRun, reread } from '../../testing/questions.ts'
import { startRelay } from '../../testing/relay.ts'
import { startTeamRelay } from '../../testing/teams.ts'

const upload = async (caller, image) => (await caller.post('/attachments', image)).body.id

/** Ada's private things hold the word PRIVATE. She has also answered a question of Bob's, with an image. */
async function startWithHistory() {
  const relay = await startRelay({ outbound: acceptingOutbound })
  const [ada, bob] = [await relay.addUser('ada'), await relay.addUser('bob')]
  const team = await relay.addTeam('ops', [ada, bob])
  const run = newRun({ branch: 'PRIVATE branch' })
  const image = png({ bytes: 700_001 })
  const own = await ask(ada.agent, { message: 'PRIVATE question', run, attachments: [await upload(ada.agent, image)] })
  await answer(ada, own, { text: 'PRIVATE answer' })
  await ada.agent.post('/updates', { message: 'PRIVATE update', run })
  await ada.post(`/runs/${own.run.id}/notes`, { text: 'PRIVATE note' })
  await ada.patch('/settings', { quickReplies: ['PRIVATE reply'] })
  await ada.post('/channels', { kind: 'bark', url: 'https://bark.example/PRIVATEdeviceKey' })
  const bobs = await ask(bob.agent, { message: "Bob's question", to: 'ops' })
  const answerImage = await upload(ada, png())
  await answer(ada, bobs, { text: 'Go ahead', attachments: [answerImage] })
  return { relay, ada, bob, team, image, own, bobs, answerImage }
}

test("the export holds all that is the user's, and no secret or text of another's", async () => {
  const { ada, image, own, bobs } = await startWithHistory()

  const { body, headers } = await ada.get('/me/export')

  expect(headers.get('content-disposition')).toContain('beckon-export.json')
  expect(body).toMatchObject({
    user: { name: 'ada', teams: [{ name: 'ops' }] },
    settings: { quickReplies: ['PRIVATE reply'] },
    escalation: { away: false },
    tokens: [{ label: 'test' }],
    browsers: [{ current: true }],
    channels: [{ kind: 'bark' }],
    questions: [{ message: 'PRIVATE question', answer: { text: 'PRIVATE answer' } }],
    answersToOthers: [{ label: bobs.label, text: 'Go ahead' }],
    runs: [{ context: { branch: 'PRIVATE branch' } }],
    updates: [{ message: 'PRIVATE update' }],
    notes: [{ text: 'PRIVATE note' }],
  })
  expect(body.attachments.find(({ id }) => id === own.attachments[0].id).base64).toBe(image.toString('base64'))
  const text = JSON.stringify(body)
  for (const absent of ["Bob's question", 'PRIVATEdeviceKey', 'scrypt', 'Hash"', ada.agent.token])
    expect(text.includes(absent), absent).toBe(false)
})

test('an export that spans several batches misses nothing', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  const run = newRun()
  await Promise.all(Array.from({ length: 105 }, (_, n) => ask(ada.agent, { message: `Question ${n}` })))
  await Promise.all(Array.from({ length: 25 }, (_, n) => ada.agent.post('/updates', { message: `Update ${n}`, run })))

  const { questions, updates } = (await ada.get('/me/export')).body

  expect([questions.length, updates.length]).toEqual([105, 25])
})

test('an export that is under way is cut off when its browser is signed out', async () => {
  const relay = await startRelay()
  const ada = await relay.addUser('ada')
  // More than the sockets between the two ends can hold.
  for (let n = 0; n < 5; n++) await upload(ada, png({ bytes: 8_000_000 }))
  const response = await fetch(`${relay.url}/api/v1/me/export`, { headers: ada.headers })
  const printed = vi.spyOn(console, 'error')
  onTestFinished(() => printed.mockRestore())

  await ada.delete('/sessions/current')

  await expect(response.arrayBuffer().then(() => 'complete')).rejects.toThrow('terminated')
  expect(printed).not.toHaveBeenCalled()
})

test("deleting an account needs the password, and leaves only the user's part in other people's history", async () => {
  const { relay, ada, bob, own, bobs, answerImage } = await startWithHistory()
  expect(outcome(await ada.delete('/me', { password: 'wrong' }))).toBe('403 wrong_password')

  expect(outcome(await ada.delete('/me', { password: ada.password }))).toBe('204')

  const dump = await dumpDatabase(relay)
  for (const absent of ['PRIVATE', own.attachments[0].id]) expect(dump.includes(absent), absent).toBe(false)
  expect((await reread(bob, bobs)).answer).toMatchObject({ by: 'ada', text: 'Go ahead' })
  expect(outcome(await bob.get(`/attachments/${answerImage}`))).toBe('200')
  expect((await bob.get('/me')).body.teams).toMatchObject([{ name: 'ops', owner: true }])
})

test("a deleted user's open question leaves their teammate's inbox at once, and a new user of that name inherits nothing", async () => {
  const { relay, ada, bob } = await startWithHistory()
  const open = await ask(ada.agent, { to: 'bob' })
  const stream = await bob.events()
  await expect.poll(() => stream.events.length).toBeGreaterThan(0)

  await ada.delete('/me', { password: ada.password })

  await expect.poll(() => stream.events).toContainEqual({ type: 'question', id: open.id })
  expect((await bob.get('/questions?state=open')).body.items).toEqual([])
  const namesake = await relay.addUser('ada')
  expect((await namesake.get('/me/export')).body).toMatchObject({ questions: [], answersToOthers: [], attachments: [] })
})

test("a team keeps a deleted user's questions with their images, for as long as the team lasts", async () => {
  const relay = await startRelay()
  const [ada, bob, cyd] = [
    await relay.addUser('ada', { admin: true }),
    await relay.addUser('bob'),
    await relay.addUser('cyd'),
  ]
  const team = await relay.addTeam('ops', [ada, bob, cyd])
  const image = await upload(bob.agent, png())
  const decision = await ask(bob.agent, { message: 'DECISION', to: 'ops', attachments: [image], run: newRun() })
  await ada.post(`/questions/${decision.id}/hand-over`, { to: 'cyd', comment: 'Yours' })
  await answer(cyd, decision)
  await answer(ada, await ask(bob.agent, { message: 'PRIVATE', to: 'ada' }))

  expect(outcome(await ada.delete(`/users/${bob.id}`))).toBe('204')

  expect((await ada.get('/questions')).body.items).toMatchObject([
    { message: 'DECISION', owner: 'bob', answer: { by: 'cyd' }, recipients: [{ name: 'ops' }, { comment: 'Yours' }] },
  ])
  expect(outcome(await ada.get(`/attachments/${image}`))).toBe('200')
  expect((await ada.get('/users')).body.items.map(({ name }) => name)).toEqual(['ada', 'cyd'])
  expect(await dumpDatabase(relay)).not.toContain('PRIVATE')
  expect((await (await relay.addUser('bob')).get('/questions')).body.items).toEqual([])
  await cyd.delete(`/teams/${team.id}/members/${cyd.id}`)
  expect(outcome(await cyd.get(`/questions/${decision.id}`))).toBe('404 not_found')

  await ada.delete(`/teams/${team.id}`)
  relay.clock.advance(3_600_000)
  await expect.poll(async () => (await dumpDatabase(relay)).includes('DECISION')).toBe(false)
})

test("a new account with a deleted user's name has none of that user's acts", async () => {
  const { relay, ada, bob, cyd, team } = await startTeamRelay()
  const root = await relay.addUser('root', { admin: true })
  await answer(cyd, await ask(bob.agent, { to: 'platform' }))
  await answer(bob, await ask(ada.agent, { to: 'platform', approvals: 1 }))
  await bob.post(`/questions/${(await ask(ada.agent, { to: 'bob' })).id}/hand-over`, { to: 'platform' })
  await root.delete(`/users/${bob.id}`)
  const namesake = await relay.addUser('bob')
  const code = (await ada.post('/invitations', { team: team.name })).body.url.split('#')[1]
  await namesake.post('/invitations/join', { code })

  const named = async (path) =>
    (await namesake.get(path)).body.items
      .flatMap(({ owner, ownerId, answer, votes = [], recipients = [] }) => [
        { by: owner, byId: ownerId },
        answer,
        ...votes,
        ...recipients,
      ])
      .filter((act) => act?.by === 'bob')
      .map(({ byId }) => byId)
      .sort()
  expect(await named('/questions')).toEqual([bob.id, bob.id, bob.id, 'deleted-users'].sort())
  expect(await named('/history')).toEqual([bob.id, 'deleted-users'].sort())
})
