import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { startHookedAgent } from '../tests/support/hooked-agent.ts'
import { launchRelay } from '../tests/support/relay-process.ts'
import { commitAll, shellIn } from '../tests/support/repository.ts'
import { atMost, interleave, printTable, timed } from './support/figures.ts'

const rounds = 7
const source = (name: string): string =>
  Array.from({ length: 40 }, (_, line) => `export const value${line} = '${name}'\n`).join('')

export async function run(): Promise<void> {
  const relay = await launchRelay()
  const user = await relay.addUser('ada')
  await user.patch('/settings', { remoteMode: true })
  const options = { url: relay.url, token: user.agent.token, withShim: true }
  const [agent, outside] = [await startHookedAgent(options), await startHookedAgent(options)]
  try {
    const project = join(agent.home, 'shop')
    const sh = shellIn(project)
    for (let folder = 0; folder < 2_500; folder++) {
      mkdirSync(join(project, `part-${folder}`))
      for (let file = 0; file < 20; file++) writeFileSync(join(project, `part-${folder}/${file}.ts`), source(`${file}`))
    }
    // Git reads every file that is as new as its index.
    await sleep(1100)
    sh(commitAll)
    const edit = (name: string): void => {
      for (let folder = 0; folder < 20; folder++) writeFileSync(join(project, `part-${folder}/0.ts`), source(name))
    }
    const prompt = { prompt: 'Paint it' }
    await agent.hook('UserPromptSubmit', prompt)
    await agent.call('PostToolBatch')
    const { id } = (await user.get('/runs')).body.items[0]
    const other = { session_id: 'two' }
    await outside.hook('UserPromptSubmit', { ...prompt, ...other })
    await outside.call('PostToolBatch', other)

    let edits = 0
    const actions = [
      () => outside.hook('UserPromptSubmit', { ...prompt, ...other }),
      () => outside.hook('Stop', other),
      () => agent.hook('UserPromptSubmit', prompt),
      () => agent.hook('Stop'),
      async () => sh('git status --porcelain -uall'),
      async () => sh('git diff HEAD; git ls-files --others --exclude-standard'),
      async () => {
        const { diff } = (await user.get(`/runs/${id}/changes`)).body
        if (diff.patch.match(/^diff --git/gm).length !== 20) throw new Error('The diff does not have 20 files.')
      },
    ]
    const [barePrompt, bareEnd, inPrompt, inEnd, status, git, changes] = await interleave(actions, rounds, (action) => {
      edit(`edit ${edits++}`)
      return timed(action)
    })
    printTable(
      ['50,000 files, 20 of them changed', 'ms', 'Git alone, ms', 'Target for the difference'],
      [
        ['A snapshot adds to a prompt', inPrompt - barePrompt, status, ''],
        ["The count adds to a turn's end", inEnd - bareEnd, git, ''],
        ['Changes, from the request to the diff', changes, git, atMost(changes - git, 1000)],
      ],
    )
  } finally {
    await Promise.all([agent.close(), outside.close()])
    await relay.remove()
  }
}
