import { randomUUID } from 'node:crypto'
import { readNotifyArguments } from './arguments.ts'
import { readSources, uploadAll } from './attachments.ts'
import type { Carried } from './carried.ts'
import { until } from './deadline.ts'
import type { Host } from './host.ts'
import type { Section } from './result.ts'
import * as say from './result-text.ts'
import { findPending, withRiders } from './riders.ts'
import type { ToolRequest } from './server.ts'

/** The tool returns at once, so it rides out only a brief outage. */
const retrySeconds = 3
const stepMs = 10_000
/** Files are larger, and the whole call must still end within the shortest timeout of a client. */
const fileMs = 25_000

export async function notifyUser(
  host: Host,
  { arguments: fields, signal }: ToolRequest,
  carried: Carried[],
): Promise<Section[]> {
  const { client, run } = host
  const { clock } = client
  const { message, title, ...sources } = readNotifyArguments(fields)
  const read = await readSources(host, sources, signal)
  const uploadMs = read.uploads.some(({ file }) => file) ? fileMs : stepMs
  const { attachments, warnings } = await until({ clock, at: clock.now() + uploadMs, signal }, (options) =>
    uploadAll(client, read, { ...options, retrySeconds: 0 }),
  )
  const input = { body: { message, title, attachments, warnings, run }, idempotencyKey: randomUUID() }
  await until({ clock, at: clock.now() + stepMs, signal }, (options) =>
    client.call('POST /updates', input, { ...options, retrySeconds }),
  )
  const own = [{ text: say.updateSent }, { text: warnings.join('\n') }]
  const pending = await findPending(host, signal)
  return withRiders(host, own, { pending, carried, download: { seconds: stepMs / 1000, signal } })
}
