import { expect, test } from 'vitest'
import { openStore } from '../../conversation/store.ts'
import { readEvent } from '../../hook/event.ts'
import { createMachine } from '../../testing/machine.ts'
import { noticeRefusedEdits, stepBegan, stepEnded, takePiece } from './story.ts'

async function setUp(settings = { remoteMode: true, sendsWords: true }) {
  const { environment, path } = createMachine()
  const store = openStore(path('conversation'))
  const conversation = { environment, store }
  const hookOf = (fields) => ({
    conversation,
    event: readEvent({ hook_event_name: 'x', session_id: 'one', ...fields }),
  })
  const hear = (news) =>
    store.apply({ type: 'heard', control: null, knownControl: null, notes: [], closed: [], ...news })
  store.apply({ type: 'hooked', controls: [] })
  hear(settings)
  await expect.poll(() => Date.now() > store.read().wordsUntil, { interval: 1 }).toBe(true)
  return {
    hear,
    store,
    hook: hookOf({}),
    start: (id) => store.apply({ type: 'toolStarted', line: 'Bash: make', id, asks: false }),
    piece: (message_id, index, delta, final = false) =>
      takePiece(hookOf({ message_id, index: String(index), delta, final: String(final) })),
    endStep: (...calls) => noticeRefusedEdits(hookOf({ tool_calls: JSON.stringify(calls) })),
    steps() {
      const { outbox, steps } = store.read()
      const all = [...outbox.flatMap(({ report }) => report.steps), ...steps]
      return all.flatMap(({ kind, text, output }) => (kind ? [[kind, text, output].filter(Boolean).join(' | ')] : []))
    },
  }
}

test('pieces are joined in order and masked as a whole, though the next message has begun', async () => {
  const { piece, steps } = await setUp()
  piece('first', 2, 'ter2 set.', true)
  piece('first', 0, 'Trying it.\n')
  piece('second', 0, 'Then\n')
  piece('first', 1, 'With API_TOKEN=hun')
  await expect.poll(steps).toEqual(['words | Trying it.\nWith API_TOKEN=••• set.'])
})

test('words that come once their tool has begun stand before it, and those of the next message do not', async () => {
  const { hook, store, start, piece } = await setUp()
  const places = () => store.read().steps.flatMap(({ precedes }) => precedes ?? [])
  await expect.poll(() => Date.now() > store.read().wordsUntil + 1, { interval: 1 }).toBe(true)
  stepBegan(hook)
  start('make')
  piece('first', 0, 'Building it.', true)
  stepEnded(hook)
  piece('second', 0, 'It is built.', true)
  await expect.poll(places).toEqual([1, 0])
})

const error = '<tool_use_error>String to replace not found.\nString: API_TOKEN=hunter2</tool_use_error>'
const edit = { tool_name: 'Edit', tool_use_id: 'edit', tool_input: { file_path: 'a.ts' }, tool_response: error }
const command = { tool_name: 'Bash', tool_use_id: 'make', tool_response: 'Built' }

test('a refused edit is a failed step, and a command that prints the same is not', async () => {
  const { start, endStep, steps } = await setUp()
  start('make')
  await endStep({ ...command, tool_response: error }, edit)
  expect(steps()).toEqual(['failure | Edit: a.ts | String to replace not found.\nString: API_TOKEN=•••'])
})

test.each([
  [{ remoteMode: true }, ['failure | Edit: a.ts']],
  [{ remoteMode: false, sendsWords: true }, []],
])('of a step that began with %j, a refused edit sends %j', async (settings, sent) => {
  const { start, hear, endStep, steps } = await setUp(settings)
  start('make')
  hear({ remoteMode: true, sendsWords: true })
  await endStep(edit, command)
  expect(steps()).toEqual(sent)
})
