import { standInFlag } from '../after-exit.ts'
import { adapters } from '../clients/adapters.ts'
import { readEnvironment } from '../connection/index.ts'
import { connectFor, openConversation } from '../conversation/index.ts'
import { openTerminal, watchInterrupts } from '../terminal.ts'
import { denialOf, identityOf, serveEvent, tellShim } from './serve.ts'
import { serveStandIn, startStandInIfNeeded } from './stand-in.ts'

/**
 * `beckon hook CLIENT`. On any failure it prints nothing, which leaves the decision to the client.
 * It returns only if it knows no such client.
 */
export async function serveHook(clientName: string, flags: string[]): Promise<void> {
  if (clientName === standInFlag) {
    await serveStandIn(JSON.parse(flags.join(' '))).catch(() => {})
    process.exit(0)
  }
  const adapter = adapters.get(clientName)
  if (!adapter) return
  if (flags.includes('--stream')) await adapter.serveStream?.()
  let exitCode = 0
  try {
    const environment = readEnvironment()
    const event = adapter.read(Object(JSON.parse(await openTerminal(environment).readStdin())), { environment, flags })
    if (!event) throw new Error("This is not one of the client's events.")
    const output = (decision: object): Promise<void> => write(process.stdout, JSON.stringify(decision))
    const denial = await denialOf(adapter, environment, event)
    if (denial) {
      await output(denial)
      process.exit(0)
    }
    const identity = identityOf(environment, clientName, event)
    const conversation = openConversation(environment, await connectFor(environment, identity), identity)
    const fail = (message: string): Promise<void> => {
      exitCode = 2
      return write(process.stderr, message)
    }
    const hook = { clientName, event, conversation, flags, interrupted: watchInterrupts(), output, fail }
    const wasEnded = conversation.store.read().phase === 'ended'
    tellShim(adapter, hook, identity)
    await serveEvent(adapter, hook)
    // A shim passes over a conversation that has ended, so it must hear again of one that is resumed.
    if (wasEnded) tellShim(adapter, hook, identity)
    await conversation.settle({ sure: adapter.lastEvents?.includes(event.name) ?? false })
    if (!flags.includes('--wake')) await startStandInIfNeeded(adapter, hook, identity)
  } catch {
    // The client would show an error to the user at every prompt, for as long as the relay is down.
  }
  // A connection attempt to an unreachable relay would keep the process, and so the client, waiting.
  process.exit(exitCode)
}

function write(stream: NodeJS.WriteStream, line: string): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.on('error', reject).write(`${line}\n`, (error) => (error ? reject(error) : resolve()))
  })
}
