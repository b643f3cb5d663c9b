import { startService } from '../../tests/support/push.ts'
import type { Ledger } from './ledger.ts'

/** A person's channel, on a loopback service. */
export async function addPhone(ledger: Ledger, person) {
  const service = await startService()
  const { status, body } = await person.post('/channels', { kind: 'webhook', url: `${service.url}/hook` })
  if (status !== 201) throw new Error(`The channel was refused: ${JSON.stringify(body)}`)
  /** The id of the notification that named each question or report. A retry has the same one. */
  const told = new Map<string, string>()
  let summarizedAt = 0

  function readNew(): void {
    for (const { json, headers } of service.requests.splice(0)) {
      if (json?.type === 'summary') summarizedAt = Number(headers['webhook-timestamp']) * 1000
      if (json?.type !== 'question' && json?.type !== 'stall') continue
      const id = json.url.split('/').at(-1)
      const notification = headers['webhook-id']
      if ((told.get(id) ?? notification) !== notification) ledger.complain(`told twice: ${person.name} of ${json.body}`)
      told.set(id, notification)
    }
  }

  return {
    /** A summary names nothing, and sends its reader to all that was waiting. */
    wasToldOf({ id, createdAt }): boolean {
      readNew()
      return told.has(id) || createdAt < summarizedAt + 1000
    },
    close(): void {
      readNew()
      service.close()
    },
  }
}
