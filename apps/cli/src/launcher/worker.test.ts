import { join } from 'node:path'
import { expect, test } from 'vitest'
import { conversationsFolder, runIdOf } from '../conversation/index.ts'
import { sessionFile, writeLink } from '../conversation/links.ts'
import { openStore } from '../conversation/store.ts'
import { createMachine } from '../testing/machine.ts'
import { answerForRun } from './worker.ts'

test('the launcher reads only a run of its own login, in a folder that is allowed', async () => {
  const { environment, path } = createMachine()
  const { directory } = environment
  const identity = { clientName: 'claude-code', session: 'one', directory }
  const runId = runIdOf({ token: 'mine' }, identity)
  writeLink(sessionFile(environment, runId), identity)
  openStore(join(conversationsFolder(environment), runId)).apply({ type: 'moved', directory })

  async function reply(token, folder) {
    const sent = []
    const client = { call: async (_route, { body }) => sent.push(body) }
    const work = { environment, connection: { token, client }, folders: () => [path(folder)] }
    await answerForRun(work, { kind: 'changes', id: 'a', runId, since: 'run' })
    return sent
  }
  expect(await reply('mine', 'shop')).toEqual([{ problem: 'no_repository', detail: directory }])
  expect(await reply('mine', 'shed')).toEqual([{ problem: 'not_allowed' }])
  expect(await reply('another', 'shop')).toEqual([{ problem: 'no_snapshot' }])
})
