import type { Answer } from '@beckon/contract'
import { approves } from '@beckon/contract/content'
import { askOwner, type Prompt } from './ask-owner.ts'
import type { Hook } from './event.ts'

type Elicitation = { server: string; message: string | undefined; schema: unknown }
type ElicitationResult = { action: 'accept'; content: Record<string, unknown> } | { action: 'decline' }

/** The reply breaks a rule of the schema that our form cannot check, such as a `pattern`. */
class Refused extends Error {}

/** Another MCP server's form. `wrap` gives its result the shape that the client takes. */
export async function answerElicitation(
  hook: Hook,
  { server, message = 'It needs these from you.', schema }: Elicitation,
  wrap: (result: ElicitationResult) => object,
): Promise<void> {
  // It brings zod, which no other hook needs.
  const form = (await import('./elicited-form.ts')).readElicitedForm(schema)
  if (!form) return
  const { fields, read } = form
  const declined = wrap({ action: 'decline' })
  const prompt: Prompt = {
    title: `${server} asks`,
    message,
    fields,
    options: fields.length > 0 ? [] : [{ label: 'Accept' }, { label: 'Decline' }],
    placeholder: `Only for your history: ${server} does not get this text`,
    fromClient: true,
  }
  function decide(reply: Answer): object {
    if (fields.length === 0 && !approves(reply)) return declined
    const result = read(reply.values ?? [])
    if ('problem' in result) throw new Refused(result.problem)
    return wrap({ action: 'accept', ...result })
  }

  for (let preface = ''; ; ) {
    try {
      return await askOwner(hook, { ...prompt, message: preface + message }, decide, declined)
    } catch (error) {
      if (!(error instanceof Refused)) throw error
      preface = `Your last answer was not sent, since it does not fit the form:\n\n${error.message.replace(/^/gm, '    ')}\n\n`
    }
  }
}
