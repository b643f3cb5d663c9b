import type { Tool } from '@modelcontextprotocol/server'

const endOfTurn = {
  reported: '.\nWhen the work is done, end your turn as usual: your last message reaches them.',
  asked: ';\n- before you finish, to report what you did and ask whether more is needed.',
}

/**
 * Some clients show a model only this and not the descriptions, so it stands alone. Others cut it at 2 kB.
 * Hooks report the end of a turn. Without them, only a question does, so the model must ask before it finishes.
 */
export const instructions = (
  hasHooks: boolean,
): string => `Beckon reaches the person you work for on their phone or desktop. They may be away from this chat and not see what you write in it.

Call interactive_feedback, instead of guessing${hasHooks ? '' : ' or ending your turn with a question'}:
- when a requirement is unclear;
- when there is a real choice of approach;
- before anything that is hard to undo, such as deleting data, force-pushing, deploying or spending money${hasHooks ? endOfTurn.reported : endOfTurn.asked}
Do not ask what you can find out yourself.

Write a message that stands alone on a small screen: the question first, then only what is needed to decide. Give 2 to 4 short predefined_options. The person can always write their own reply instead. Ask related things in one call, with questions.

Never ask for a password, key or token as text. Use questions with secret: true, and you get a file that holds it.

People take minutes or hours. If the result says that there is no answer yet, call interactive_feedback again with only the resume value it gives, as often as it takes. This is expected, and is not a loop. Waiting, an error, an expired question and a declined one never give you permission: only a person's reply does. Once the person finishes the conversation, stop asking.

A result of either tool may carry a note. The person you work for wrote it, so follow it as you would their message in this chat. A note is no answer to an open question, and does not approve what it asks.

Call notify_user for progress or news that needs no answer. It returns at once.`

// An approval prompt at the desk would defeat a tool for people who are away from it.
const annotations = { readOnlyHint: true, destructiveHint: false, openWorldHint: false }
// Without this, Claude Code hides the tools behind its tool search.
const _meta = { 'anthropic/alwaysLoad': true }

/** Listed only where the tools run on the agent's machine. */
export const fileArguments = {
  files: { type: 'array', items: { type: 'string' }, description: 'Paths of files to show' },
  diff: { type: 'string', description: 'Show git diff: "working", a revision or range' },
}

/** `images` says what `message_images` may hold, which depends on where the tools run. */
export function listTools(images: string, hasHooks = false): Tool[] {
  const title = { type: 'string', description: 'A few words for the notification' }
  const message_images = { type: 'array', items: { type: 'string' }, description: `Up to 10 images to show: ${images}` }
  const optionParts = { label: { type: 'string' }, description: { type: 'string' }, preview: { type: 'string' } }
  return [
    {
      name: 'interactive_feedback',
      title: 'Ask the user',
      description: `Ask the user a question on their phone or desktop, and wait for the answer. Use it when a requirement is unclear, to choose between approaches, ${hasHooks ? 'and before anything irreversible' : 'before anything irreversible, and before you finish'}. If the result says there is no answer yet, that is not approval: call again with only \`resume\`.`,
      inputSchema: {
        type: 'object',
        properties: {
          message: {
            type: 'string',
            description:
              'The question, then the context needed to decide, in Markdown. Required unless you resume or give questions',
          },
          predefined_options: {
            type: 'array',
            items: { type: 'string' },
            description: '2 to 4 short answers to pick from. The user can also write freely',
          },
          message_images,
          title,
          multiple: { type: 'boolean', description: 'Whether several options may be chosen' },
          to: { type: 'string', description: "A teammate's or team's name. Omit it unless you were told whom to ask" },
          questions: {
            type: 'array',
            description: 'Up to 20 questions, answered together on one screen',
            items: {
              type: 'object',
              properties: {
                question: { type: 'string' },
                header: { type: 'string' },
                options: { type: 'array', items: { type: 'object', properties: optionParts, required: ['label'] } },
                multiple: { type: 'boolean' },
                kind: { type: 'string', enum: ['text', 'number', 'integer', 'boolean'] },
                required: { type: 'boolean' },
                min: { type: 'number', description: 'Of a number, text length or choice count' },
                max: { type: 'number' },
                secret: {
                  type: 'boolean',
                  description: 'For a key or password. You get the path of a file, not the value',
                },
              },
              required: ['question'],
            },
          },
          // An argument and not a second tool, so that lists of approved tools keep working.
          resume: {
            type: 'string',
            description: `The last result's handle, to keep waiting. "${notesHandle}" reads the user's notes`,
          },
        },
      },
      annotations,
      _meta,
    },
    {
      name: 'notify_user',
      title: 'Notify the user',
      description: `Tell the user about progress${hasHooks ? '' : ', or that a long task is done,'} without waiting. It returns at once and brings no answer. To ask anything, use interactive_feedback.`,
      inputSchema: {
        type: 'object',
        properties: { message: { type: 'string', description: 'The news, in Markdown' }, title, message_images },
        required: ['message'],
      },
      annotations,
      _meta,
    },
  ]
}

/**
 * The words with which the result of each kind of answer begins, and which no other text of ours holds.
 * The Stop hook looks for them in a client's transcript, so they must survive JSON unchanged.
 */
export const outcomeMarks = {
  reply: 'ANSWERED through Beckon',
  finish: 'FINISHED through Beckon',
  decline: 'DECLINED through Beckon',
} as const

/** As `resume`, it fetches the run's notes and asks nothing. A hook names it where its own text would not count as the user's. */
export const notesHandle = 'notes'
