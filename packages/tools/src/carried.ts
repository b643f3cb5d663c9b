import type { Host } from './host.ts'

/** One thing that a result carries, and that its call holds in the ledger until the result is settled. */
export type Carried = {
  kind: 'answer' | 'note' | 'no_answer'
  id: string
  /** The call that waited on this question, unless it only rides along. */
  callId?: string
}

/** Tells the relay what became of each thing. What was not delivered is let go, to come with a later result. */
export function settle(host: Host, carried: Carried[], written: boolean): void {
  const { client, ledger, run } = host
  for (const { kind, id, callId } of carried) {
    if (written && kind === 'answer') {
      host.vault?.forget(id)
      ledger.report((options) => client.call('POST /questions/:id/received', { params: { id } }, options))
    } else if (written && kind === 'note') {
      const input = { params: { id: run.id }, body: { notes: [id] } }
      ledger.report((options) => client.call('POST /runs/:id/received', input, options))
    } else {
      ledger.release(id)
      if (!callId) continue
      const input = { params: { id, callId }, body: { reason: written ? 'check_in' : 'cancelled' } } as const
      ledger.report((options) => client.call('POST /questions/:id/calls/:callId/end', input, options))
    }
  }
}
