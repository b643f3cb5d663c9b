import { randomUUID } from 'node:crypto'
import { readNotifyArguments } from './arguments.ts'
import { uploadImages } from './attachments.ts'
import type { Carried } from './carried.ts'
import { until } from './deadline.ts'
import type { Host } from './host.ts'
import { readImages } from './images.ts'
import type { Section } from './result.ts'
import * as say from './result-text.ts'
import { findPending, withRiders } from './riders.ts'
import type { ToolRequest } from './server.ts'

/** The tool returns at once, so it rides out only a brief outage. */
const retrySeconds = 3
const stepMs = 10_000

export async function notifyUser(
  host: Host,
  { arguments: fields, signal }: ToolRequest,
  carried: Carried[],
): Promise<Section[]> {
  const { client, run } = host
  const { clock } = client
  const { message, title, images } = readNotifyArguments(fields)
  const read = await readImages(images, host.readImage, signal)
  const attached = await until({ clock, at: clock.now() + stepMs, signal }, (options) =>
    uploadImages(client, read, { ...options, retrySeconds: 0 }),
  )
  const input = { body: { message, title, ...attached, run }, idempotencyKey: randomUUID() }
  await until({ clock, at: clock.now() + stepMs, signal }, (options) =>
    client.call('POST /updates', input, { ...options, retrySeconds }),
  )
  const own = [{ text: say.updateSent }, { text: attached.warnings.join('\n') }]
  const pending = await findPending(host, signal)
  return withRiders(host, own, { pending, carried, download: { seconds: stepMs / 1000, signal } })
}
