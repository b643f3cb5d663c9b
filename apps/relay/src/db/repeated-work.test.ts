// PostgreSQL runs a read or a write again after a deadlock, or when a pooler has lost a statement's name.
import { expect, test } from 'vitest'
import { png } from '../../../../tests/support/images.ts'
import { seedHistory } from '../testing/history.ts'
import { ask } from '../testing/questions.ts'
import { startTeamRelay } from '../testing/teams.ts'

/** From now on, each read and write fails at its first query, then at its very end, and then succeeds. */
function repeatAllWork({ db }) {
  for (const name of ['read', 'write']) {
    const perform = db[name]
    const failing = async (tx, work) => {
      await work(tx)
      throw new Error('deadlock')
    }
    db[name] = (work) =>
      perform(() => failing(undefined, work))
        .catch(() => perform((tx) => failing(tx, work)))
        .catch(() => perform(work))
  }
}

test('deleting all of a history skips no question', async () => {
  const { relay, ada } = await startTeamRelay()
  await seedHistory(relay.db, { owner: ada, count: 150 })
  repeatAllWork(relay)
  expect((await ada.delete('/history')).body).toEqual({ deleted: 150, kept: 0 })
  expect((await ada.get('/history')).body.items).toHaveLength(0)
})

test('a download skips no chunk', async () => {
  const { relay, ada } = await startTeamRelay()
  const image = png({ bytes: 600_000 })
  const { id } = (await ada.agent.post('/attachments', image)).body
  await ask(ada.agent, { attachments: [id] })
  repeatAllWork(relay)
  expect((await ada.get(`/attachments/${id}`)).body.equals(image)).toBe(true)
})

test('each question that stays with an absent user is counted once', async () => {
  const { relay, bob } = await startTeamRelay()
  await bob.patch('/escalation', { cover: 'cyd', away: true })
  const { id } = await ask(bob.agent, { kind: 'permission' })
  repeatAllWork(relay)
  expect((await bob.get('/escalation/staying')).body).toMatchObject({ count: 1, items: [{ id }] })
})
