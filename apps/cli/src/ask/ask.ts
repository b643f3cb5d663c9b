import { limits } from '@beckon/contract/limits'
import { connect, openIfUnnoticed } from '../connection/index.ts'
import { askInTurn, soloConversation } from '../conversation/index.ts'
import { exitCodes, UsageError } from '../exit-codes.ts'
import { type Context, watchInterrupts } from '../terminal.ts'
import { type ContentOptions, readContent, sendOptions, uploadContent } from './content.ts'
import { showElapsed } from './duration.ts'
import { type OfferOptions, readOffer } from './offer.ts'
import { outcomeOf, printOutcome } from './outcome.ts'
import { requestSecret } from './secret.ts'
import { requireRule } from './votes.ts'

type AskOptions = ContentOptions &
  OfferOptions & {
    to?: string[]
    notMe?: boolean
    timeout?: number
  }

const briefly = { timeoutSeconds: 3 }

export async function ask(context: Context, argument: string | undefined, options: AskOptions): Promise<number> {
  const { multiple, approvals, notMe: excludeOwner, timeout: seconds = limits.questionLifeSeconds } = options
  const offer = readOffer(options)
  const names = [...new Set(options.to)]
  // A relay that takes no list still takes one name.
  const to = names.length > 1 ? names : names[0]
  if (names.length > 1 && names.some((name) => name.trim() === ''))
    throw new UsageError('A --to is empty. Give each a name.')
  const secret = options.secret === undefined ? undefined : await requestSecret(options.secret)
  const content = await readContent(context, argument ?? options.secret, options)
  const { client } = await connect(context.environment)

  const sending = sendOptions(context, seconds)
  const { run, ...fields } = await uploadContent(context, client, content, sending)
  const { terminal } = context
  const interrupted = watchInterrupts()
  let stopWaiting: (() => void) | undefined
  let exitCode: number = exitCodes.ok

  await askInTurn(
    client,
    [
      {
        ...fields,
        options: offer.labels.map((label) => ({ label })),
        fields: secret?.fields,
        multiple,
        to,
        approvals,
        excludeOwner,
      },
    ],
    {
      conversation: soloConversation(context.environment, client, () => run),
      seconds,
      interrupted,
      requests: { ask: sending, wait: { onRetry: sendOptions(context).onRetry }, withdraw: briefly },
      async onAsked(asked) {
        requireRule(asked, { approvals, excludeOwner })
        const { id, label } = asked
        const startedAt = client.clock.now()
        terminal.remark(`Asked ${label}: ${client.url}/q/${id}`)
        if (offer.bare) terminal.remark('This asks for a yes or no. To ask for words, add --text.')
        const reach = await client.call('GET /questions/:id/reach', { params: { id } }, briefly).catch(() => undefined)
        if (reach?.state === 'nobody') terminal.remark(`Nobody was notified: ${reach.reason ?? 'no channel works'}.`)
        if (reach?.openHere) await openIfUnnoticed(context.environment, client, id)
        stopWaiting = terminal.showWaiting(
          () => `Waiting for an answer, ${showElapsed(client.clock.now() - startedAt)}`,
        )
      },
      async deliver([waited]) {
        if (!waited) return []
        // An answer may have come in the last moment.
        const input = { params: { id: waited.id }, query: { wait: 2 } }
        const question =
          waited.state === 'open' ? await client.call('GET /questions/:id', input, briefly).catch(() => waited) : waited
        stopWaiting?.()
        stopWaiting = undefined
        const outcome = interrupted.aborted ? 'interrupted' : outcomeOf(question, offer)
        if (secret && outcome === 'replied') await secret.print(terminal, question)
        else await printOutcome(context, client, { question, offer, outcome, json: options.json })
        if (outcome !== 'replied') exitCode = exitCodes[outcome]
        return question.answer && outcome !== 'interrupted' ? [question] : []
      },
    },
  ).finally(() => stopWaiting?.())
  return exitCode
}
