// Codex's own questions, and other servers' forms.
import type { State } from '../../conversation/index.ts'
import { answerChoices } from '../../hook/choices.ts'
import { answerElicitation } from '../../hook/elicitation.ts'
import { type Hook, listOf, textOf, toolDenial } from '../../hook/event.ts'
import * as steering from '../../hook/steering.ts'
import type { Fields } from './daemon.ts'
import { holdPrompt, isFollowed } from './hold.ts'
import { openings, tell } from './turns.ts'

type Asked = { id: string; question: string; header: unknown; options: unknown[]; isSecret: boolean }
type Answered = Asked & { answer: string }

/** `request_user_input_async` has a `title` and bare options, where `request_user_input` has a `question` and labels. */
function readQuestions(input: unknown): Asked[] {
  return listOf(Object(input).questions).map((given) => {
    const { id, title, question = title, header, options, isSecret } = Object(given)
    const labelled = listOf(options).map((one) => (typeof one === 'string' ? { label: one } : one))
    return { id: String(id), question: textOf(question) ?? '', header, options: labelled, isSecret: isSecret === true }
  })
}

const labelOf = (questions: Asked[]): string => questions.map(({ question }) => question).join('\n\n')

const inWords = (answers: Answered[]): string =>
  [openings.answers, ...answers.map((one) => `${one.question}\n${one.answer}`)].join('\n\n')

/** A secret stays at the terminal, since its answer would be stored by the relay. */
async function ask(hook: Hook, questions: Asked[], deliver: (answers: Answered[]) => Promise<void>): Promise<void> {
  if (questions.some(({ isSecret }) => isSecret)) return
  const output = (answers: object): Promise<void> =>
    deliver(questions.map((one) => ({ ...one, answer: Object(answers)[one.question] ?? '' })))
  await answerChoices({ ...hook, output }, questions, (answers) => answers)
}

/** With no daemon to take the answers, the tool is held, and they go to the model in place of its result. */
export async function answerInPlaceOfTool(hook: Hook): Promise<void> {
  const questions = readQuestions(hook.event.input)
  if (questions.length === 0 || (await isFollowed(hook))) return
  const answer = (held: Hook): Promise<void> =>
    ask(held, questions, (answers) => held.output(toolDenial(inWords(answers))))
  await holdPrompt(hook, answer, labelOf(questions))
}

/** The agent works on meanwhile, and takes the answers as a later message. The user's next prompt withdraws the question. */
export async function answerLater(hook: Hook): Promise<void> {
  const { conversation, event } = hook
  const { remoteMode, turn } = conversation.store.read()
  if (!remoteMode) return
  const outdated = new AbortController()
  const end = (): void => outdated.abort()
  let turnEnded = false
  function isOutdated(state: State): boolean {
    turnEnded ||= state.turn.over && !turn.over
    return state.phase === 'ended' || (turnEnded && !state.turn.over)
  }
  conversation.store.until(isOutdated, outdated.signal).then(end, end)
  const deliver = (answers: Answered[]): Promise<void> => tell(conversation, event.session, inWords(answers))
  await ask({ ...hook, interrupted: outdated.signal }, readQuestions(event.input), deliver).finally(end)
}

/** The daemon's `item/tool/requestUserInput`. */
export async function answerQuestions(hook: Hook, params: Fields): Promise<void> {
  const questions = readQuestions(params)
  const result = (answers: Answered[]): object => ({
    answers: Object.fromEntries(answers.map(({ id, answer }) => [id, { answers: [answer] }])),
  })
  const answer = (held: Hook): Promise<void> => ask(held, questions, (answers) => held.output(result(answers)))
  await steering.prompted(hook, answer, labelOf(questions))
}

/** The daemon's `mcpServer/elicitation/request`. */
export async function answerForm(hook: Hook, params: Fields): Promise<void> {
  const form = { server: String(params.serverName), message: textOf(params.message), schema: params.requestedSchema }
  const answer = async (held: Hook): Promise<void> =>
    params.mode === 'form' ? answerElicitation(held, form, (result) => result) : undefined
  await steering.prompted(hook, answer, `${form.server}: ${form.message ?? ''}`)
}
