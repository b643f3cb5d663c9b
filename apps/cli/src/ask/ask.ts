import { createMemoryStore, linkRun, quickly } from '@beckon/client'
import type { Field, Question } from '@beckon/contract'
import { answerLines } from '@beckon/contract/content'
import { limits } from '@beckon/contract/limits'
import { afterExit } from '../after-exit.ts'
import { askAndWait } from '../ask-and-wait.ts'
import { keepAwake } from '../awake/index.ts'
import { connect, openIfUnnoticed } from '../connection/index.ts'
import { exitCodes, UsageError } from '../exit-codes.ts'
import { createKeyPair, unseal } from '../secrets.ts'
import { type Context, type Terminal, watchInterrupts } from '../terminal.ts'
import { type ContentOptions, readContent, sendOptions, uploadContent } from './content.ts'
import { type OfferOptions, readOffer } from './offer.ts'
import { outcomeOf, printOutcome } from './outcome.ts'

type AskOptions = ContentOptions &
  OfferOptions & {
    to?: string[]
    timeout?: number
  }

export async function ask(context: Context, argument: string | undefined, options: AskOptions): Promise<number> {
  const { multiple, approvals, notMe: excludeOwner, timeout: seconds = limits.questionLifeSeconds } = options
  const offer = readOffer(options)
  const names = [...new Set(options.to)]
  const to = names.length > 1 ? names : names[0]
  if (names.length > 1 && names.some((name) => name.trim() === ''))
    throw new UsageError('A --to is empty. Give each a name.')
  const secret = options.secret === undefined ? undefined : await requestSecret(options.secret)
  const content = await readContent(context, argument ?? options.secret, options)
  const { client } = await connect(context.environment)

  const sending = sendOptions(context, seconds)
  const { run, ...uploaded } = await uploadContent(context, client, content, sending)
  const { terminal } = context
  const interrupted = watchInterrupts()
  let stopWaiting: (() => void) | undefined
  let exitCode: number = exitCodes.ok
  const link = linkRun({ client, runId: run.id, store: createMemoryStore(), describe: async () => run })
  const offered = { options: offer.labels.map((label) => ({ label })), fields: secret?.fields, multiple }

  await askAndWait(
    { ...uploaded, ...offered, run, to, approvals, excludeOwner },
    {
      link,
      seconds,
      interrupted,
      requests: { ask: sending, wait: { onRetry: sendOptions(context).onRetry }, flush: quickly },
      watch() {
        const handOver = afterExit({ runId: run.id })
        const disconnected = new AbortController()
        const stop = link.start(disconnected.signal)
        // A hand-over would delay the command's exit.
        const awake = { environment: context.environment, clock: client.clock, store: link.store, handOverMs: 0 }
        void keepAwake({ ...awake, activityOf: () => true }, disconnected.signal)
        return async () => {
          stop()
          await link.end()
          disconnected.abort()
          handOver(link.store.read().outageSince !== null)
        }
      },
      async onAsked({ id, label }) {
        const startedAt = client.clock.now()
        terminal.remark(`Asked ${label}: ${client.url}/q/${id}`)
        if (offer.bare) terminal.remark('This asks for a yes or no. To ask for words, add --text.')
        const reach = await client.call('GET /questions/:id/reach', { params: { id } }, quickly).catch(() => undefined)
        if (reach?.state === 'nobody') terminal.remark(`Nobody was notified: ${reach.reason ?? 'no channel works'}.`)
        if (reach?.openHere) await openIfUnnoticed(context.environment, client, id)
        stopWaiting = terminal.showWaiting(
          () => `Waiting for an answer, ${showElapsed(client.clock.now() - startedAt)}`,
        )
      },
      async deliver(waited) {
        // An answer may have come in the last moment.
        const input = { params: { id: waited.id } }
        const question =
          waited.state === 'open' ? await client.call('GET /questions/:id', input, quickly).catch(() => waited) : waited
        stopWaiting?.()
        stopWaiting = undefined
        const outcome = interrupted.aborted ? 'interrupted' : outcomeOf(question, offer)
        if (secret && outcome === 'replied') await secret.print(terminal, question)
        else await printOutcome(context, client, { question, offer, outcome, json: options.json })
        if (outcome !== 'replied') exitCode = exitCodes[outcome]
        return question.answer !== null && outcome !== 'interrupted'
      },
    },
  ).finally(() => stopWaiting?.())
  return exitCode
}

function showElapsed(ms: number): string {
  const seconds = Math.floor(ms / 1000)
  const twoDigits = (value: number): string => String(Math.floor(value) % 60).padStart(2, '0')
  return `${seconds < 3600 ? '' : `${Math.floor(seconds / 3600)}:`}${twoDigits(seconds / 60)}:${twoDigits(seconds)}`
}

type SecretRequest = {
  fields: Field[]
  /** Of a reply, only the secret goes to stdout. */
  print(terminal: Terminal, question: Question): Promise<void>
}

/** `--secret`. The command waits for the answer itself, so its key never leaves memory. */
async function requestSecret(label: string): Promise<SecretRequest> {
  if (!label.trim()) throw new UsageError('--secret is empty. Say what to enter, as in --secret "npm token".')
  const { publicKey, privateKey } = await createKeyPair()
  return {
    fields: [{ kind: 'secret', label, required: true, publicKey }],
    async print(terminal, question) {
      const value = await unseal(question, 0, privateKey).catch(({ message }: Error) => {
        throw new Error(`The secret could not be opened: ${message}. Ask for it again.`)
      })
      terminal.remark(`${question.answer?.by} replied.`)
      for (const line of question.answer ? answerLines(question, question.answer) : []) terminal.remark(line)
      terminal.printExactly(new TextDecoder().decode(value).replace(/\n$/, ''))
    },
  }
}
