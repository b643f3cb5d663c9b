import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { answerNext, variablesFor } from '../support/cli.ts'
import { createDesk } from '../support/desk.ts'
import { png } from '../support/images.ts'
import { released, today } from './build.ts'
import { expectReceived, startBeckonOf, startShimOf, startUpgradable } from './scene.ts'
import { releases } from './surface/snapshot.ts'

const silence = { status: 0, stdout: '', stderr: '' }
const input = JSON.stringify({
  hook_event_name: 'PermissionRequest',
  session_id: 'one',
  tool_name: 'Bash',
  tool_input: { command: 'make deploy' },
})

/** Every way of asking fails with `words` and stores nothing, and a permission prompt stays at the terminal. */
async function expectRefused(build, { relay, ada }, words) {
  await ada.patch('/settings', { remoteMode: true })
  const env = variablesFor(relay, ada)
  const file = join(env.HOME, 'build.log')
  writeFileSync(file, 'Failed')
  for (const args of [
    ['ask', 'Deploy?', '--approvals', '2', '--not-me'],
    ['ask', 'Why?', '--file', file],
    ['ask', '--secret', 'Key'],
    ['notify', 'Built'],
  ]) {
    const result = await startBeckonOf(build, args, { env }).done
    expect(result, args.join(' ')).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(words) })
  }
  const shim = await startShimOf(build, ada, { url: relay.url })
  for (const result of [await shim.ask({ questions: ['One?', 'Two?'] }), await shim.notify({ message: 'Built' })]) {
    expect(result).toMatchObject({ isError: true, text: expect.stringMatching(words) })
  }
  expect(await startBeckonOf(build, ['hook', 'claude-code'], { env, input }).done).toEqual(silence)
  expect((await ada.get('/questions')).body.items).toEqual([])
}

test.each(releases)("today's beckon refuses the relay of %s before it asks", async (commit) => {
  await expectRefused(today, await startUpgradable(released(commit)), /too old.*Upgrade the relay/)
})

test("today's relay tells the beckon of 1719ce4 to update, and that brings today's", async () => {
  const { relay, ada } = await startUpgradable(today)
  await expectRefused(released('1719ce4'), { relay, ada }, /Run `beckon update`/)

  const desk = await createDesk()
  desk.write('.beckon/login.json', JSON.stringify({ url: relay.url, token: ada.agent.token }))
  for (const args of [['setup', 'claude-code', '--yes'], ['update']]) {
    expect(await startBeckonOf(released('1719ce4'), args, { env: desk.env }).done).toMatchObject({ status: 0 })
  }
  const [cli] = JSON.parse(desk.read('.claude.json')).mcpServers.beckon.args
  expect(readFileSync(cli, 'utf8')).toBe(readFileSync(today.cli, 'utf8'))
  expect((await startBeckonOf({ ...today, cli }, ['notify', 'Built'], { env: desk.env }).done).status).toBe(0)
})

test("the beckon of 262e14e names no version, so today's relay serves it as it does any program", async () => {
  const { relay, ada } = await startUpgradable(today)
  const shim = await startShimOf(released('262e14e'), ada, { url: relay.url })
  const result = shim.ask({ message: 'Which one?', predefined_options: ['Tabs', 'Spaces'] })
  const attachments = [(await ada.post('/attachments', png())).body.id]
  const question = await answerNext(ada, { choices: [1], attachments })
  expect(await result).toMatchObject({ text: expect.stringContaining('Spaces'), images: [{ mimeType: 'image/png' }] })
  await expectReceived(ada, question)
})
