import { createClient, createMemoryStore, linkRun } from '@beckon/client'
import { expect, test } from 'vitest'
import { openConversation } from '../../apps/cli/src/conversation/index.ts'
import { createMachine } from '../../apps/cli/src/testing/machine.ts'
import { ask, newCall, newRun, reread } from '../../apps/relay/src/testing/questions.ts'
import { startRelay } from '../../apps/relay/src/testing/relay.ts'

/** Each starts to watch, and gives its run and the function that ends it. */
const watchers = {
  async 'a run without hooks'({ client }) {
    const run = newRun()
    const link = linkRun({ client, runId: run.id, store: createMemoryStore(), describe: async () => run })
    const stop = link.start()
    return { run, link, end: () => Promise.resolve(stop()).then(link.end) }
  },
  async 'a conversation with hooks'(connection) {
    const { environment } = createMachine()
    const identity = { clientName: 'claude-code', session: 'one', directory: environment.directory }
    const conversation = openConversation(environment, connection, identity)
    conversation.introduce()
    return { run: await conversation.describe(), link: conversation.link, end: conversation.keep({ lasting: true }) }
  },
}

test.each(Object.keys(watchers))(
  'the watches that the end of %s overtakes return, and leave it ended',
  async (kind) => {
    const relay = await startRelay()
    const ada = await relay.addUser('ada')
    const login = { url: relay.url, token: ada.agent.token }
    const onTheWay = []
    // As behind a proxy, a watch that has been sent arrives even if its sender has gone.
    const transport = (url, request) =>
      url.includes('/watch')
        ? new Promise((resolve) => onTheWay.push(() => fetch(url, { ...request, signal: undefined }).then(resolve)))
        : fetch(url, request)
    const { run, link, end } = await watchers[kind]({ ...login, client: createClient({ ...login, transport }) })
    await expect.poll(() => onTheWay).toHaveLength(1)
    const question = await ask(ada.agent, { run, call: newCall(600) })
    link.store.apply({ type: 'waiting', id: question.id, pid: process.pid, ofPrompt: false })
    await expect.poll(() => onTheWay).toHaveLength(2)

    await end()
    await Promise.all(onTheWay.map((arrive) => arrive()))
    expect((await reread(ada, question)).agent).toMatchObject({ state: 'gone', runEnded: true })
  },
)
