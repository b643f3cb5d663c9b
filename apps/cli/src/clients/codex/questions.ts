// Codex's own questions, and the other prompts for which it has no hook.
import { type Conversation, isReported, type State } from '../../conversation/index.ts'
import { answerChoices } from '../../hook/choices.ts'
import { answerElicitation } from '../../hook/elicitation.ts'
import { type Hook, listOf, readEvent, textOf, toolDenial } from '../../hook/event.ts'
import * as steering from '../../hook/steering.ts'
import { type Message, type Thread, withThread } from './daemon.ts'
import { answersOpening, interrupt, isKeeper, tell } from './turns.ts'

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
  [answersOpening, ...answers.map((one) => `${one.question}\n${one.answer}`)].join('\n\n')

/** A secret stays at the terminal, since its answer would be stored by the relay. */
async function ask(hook: Hook, questions: Asked[], deliver: (answers: Answered[]) => Promise<void>): Promise<void> {
  if (questions.some(({ isSecret }) => isSecret)) return
  const output = (answers: object): Promise<void> =>
    deliver(questions.map((one) => ({ ...one, answer: Object(answers)[one.question] ?? '' })))
  await answerChoices({ ...hook, output }, questions, (answers) => answers)
}

/** With no app server to take the answers, the tool is held, and they go to the model in place of its result. */
export async function answerInPlaceOfTool(hook: Hook): Promise<void> {
  const { conversation, event } = hook
  const use = { environment: conversation.environment, threadId: event.session }
  const questions = readQuestions(event.input)
  if (questions.length === 0 || (await withThread(use, async () => {}))) return
  const answer = (held: Hook): Promise<void> =>
    ask(held, questions, (answers) => held.output(toolDenial(inWords(answers))))
  await steering.prompted(hook, answer, labelOf(questions))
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

/**
 * Hears the prompts that the app server gives the terminal. It tells a new listener of those that are open already.
 * Listening keeps a thread loaded after its terminal has quit, so it lasts only as long as a turn.
 */
export async function followPrompts(conversation: Conversation, threadId: string, signal: AbortSignal): Promise<void> {
  const { store, environment } = conversation
  const isWanted = (state: State): boolean =>
    isKeeper(state) && isReported(state) && !state.turn.over && state.phase !== 'idle' && state.stall?.kind !== 'error'
  for (;;) {
    await store.until(isWanted, signal)
    const open = new Map<unknown, AbortController>()
    function onMessage(message: Message, thread: Thread): void {
      if (message.method === 'serverRequest/resolved') open.get(message.params.requestId)?.abort()
      if (message.id === undefined) return
      const resolved = new AbortController()
      open.set(message.id, resolved)
      const event = readEvent({ hook_event_name: message.method, session_id: threadId, turn_id: message.params.turnId })
      const output = async (result: object): Promise<void> => thread.respond(message.id, result)
      const interrupted = AbortSignal.any([resolved.signal, thread.closed])
      const hook = event && { clientName: 'codex', event, conversation, flags: [], interrupted, output }
      if (hook) servePrompt(hook, message).catch(() => {})
    }
    const turnIsOver = store.until((state) => !isWanted(state), signal).catch(() => {})
    await withThread({ environment, threadId, onMessage }, async (thread) => {
      await thread.call('thread/resume', { excludeTurns: true })
      await turnIsOver
    })
    await turnIsOver
  }
}

async function servePrompt(hook: Hook, { method, params }: Message): Promise<void> {
  if (method === 'item/tool/requestUserInput') {
    const questions = readQuestions(params)
    const result = (answers: Answered[]): object => ({
      answers: Object.fromEntries(answers.map(({ id, answer }) => [id, { answers: [answer] }])),
    })
    const answer = (held: Hook): Promise<void> => ask(held, questions, (answers) => held.output(result(answers)))
    await steering.prompted(hook, answer, labelOf(questions))
  } else if (method === 'mcpServer/elicitation/request') {
    const form = { server: String(params.serverName), message: textOf(params.message), schema: params.requestedSchema }
    // A tool's approval also comes as a form, after our permission hook has left it to the terminal.
    const isForm = params.mode === 'form' && !Object(params._meta).codex_approval_kind
    const answer = async (held: Hook): Promise<void> =>
      isForm ? answerElicitation(held, form, (result) => result) : undefined
    await steering.prompted(hook, answer, `${form.server}: ${form.message ?? ''}`)
  } else if (method.endsWith('/requestApproval')) {
    await steering.stuck(hook, 'terminal', textOf(params.reason) ?? 'Codex asks for approval.')
  } else return

  // No hook would run while the prompt is open, so a stop has to end the turn from here.
  await hook.conversation.store.until(({ brake }) => brake === 'stop', hook.interrupted)
  await interrupt(hook)
}
