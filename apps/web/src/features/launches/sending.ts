// Sending a draft as a launch. It never goes through the outbox, since a queued launch would start later by surprise.
import type { Launch, NewLaunch } from '@beckon/contract'
import { commentText } from '@beckon/contract/content'
import { locate } from '@beckon/contract/locate'
import { type App, type Draft, failedWith, loadPasskey, notePrefix, randomId } from '../../app/index.ts'

/** Stands for a run's id, in the address of New task and in the key of its draft. */
export const newTaskId = 'new'

export type Choices = Pick<NewLaunch, 'machineId' | 'folder' | 'client' | 'worktree'>

/** A request that the relay may have got. */
type Unanswered = { key: string; body: string }

export const choicesKey = 'launch.choices'

/** The id of the launch whose text was last put back. The reply to sending it may still be on its way. */
const takenBackKey = 'launch.takenBack'

const emptied: Partial<Draft> = { text: '', comments: [] }

export const draftKeyOf = (runId: string | null | undefined): string => notePrefix + (runId ?? newTaskId)

/** Comments on the lines of a run's changes go too, as they do in a note. */
export const promptOf = ({ text, comments }: Draft): string =>
  [text, ...comments.map(commentText)].filter(Boolean).join('\n')

export const unansweredKey = (runId: string | undefined): string => `launch.${runId ?? newTaskId}`

/** Sends the draft, or else `prompt`. The same request has the same key until the relay has answered it, through reloads and in every tab. */
export async function sendLaunch(
  { api, drafts, storage }: App,
  target: Omit<NewLaunch, 'prompt'>,
  prompt?: string,
): Promise<Launch> {
  const draftKey = draftKeyOf(target.runId)
  const body = { ...target, prompt: prompt ?? promptOf(drafts.get(draftKey)) }
  const name = unansweredKey(target.runId)
  const earlier = storage.small.get<Unanswered>(name)
  const key = earlier?.body === JSON.stringify(body) ? earlier.key : randomId()
  storage.small.set(name, { key, body: JSON.stringify(body) })

  const post = (confirmation?: string): Promise<Launch> =>
    api.call('POST /launches', { body, idempotencyKey: key, confirmation })
  const launch = await post().catch(async (error) => {
    if (!failedWith(error, 'passkey_required')) throw error
    const { method, path } = locate('POST /launches')
    return post(await (await loadPasskey()).confirmWithPasskey(api, `${method} ${path}`))
  })
  // The relay now keeps the text until the agent has it.
  if (promptOf(drafts.get(draftKey)) === body.prompt && storage.small.get(takenBackKey) !== launch.id)
    drafts.dispatch(draftKey, { type: 'write', change: emptied })
  storage.small.set(name, null)
  return launch
}

/** Cancels or dismisses a launch, and puts its text back before whatever has been written since. */
export async function takeBack({ api, drafts, storage }: App, launch: Launch): Promise<void> {
  const { id, runId, machineId, folder, client, worktree, prompt } = launch
  const draftKey = draftKeyOf(folder ? null : runId)
  const write = (change: Partial<Draft>): boolean => drafts.dispatch(draftKey, { type: 'write', change })
  const before = drafts.get(draftKey).text
  // The draft still holds the launch's own text while the reply to sending it is on its way.
  const withoutLaunch = promptOf(drafts.get(draftKey)) === prompt ? emptied : { text: before }
  const both = !prompt || before.includes(prompt) ? before : [prompt, before].filter(Boolean).join('\n')
  // First, since the relay erases the text even if its reply is lost.
  write({ text: both })
  storage.small.set(takenBackKey, id)
  if (folder) storage.small.set(choicesKey, { machineId, folder, client, worktree })
  await api.call('DELETE /launches/:id', { params: { id } }).catch((error) => {
    if (failedWith(error, 'conflict') && drafts.get(draftKey).text === both) write(withoutLaunch)
    throw error
  })
}
