import { randomUUID } from 'node:crypto'
import type { Client, RequestOptions } from '@beckon/client'
import type { RunReport } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { Upload } from '@beckon/tools/attachments'
import { nameOf, readImages } from '@beckon/tools/images'
import { connect, describeRun } from '../connection/index.ts'
import { exitCodes, UsageError } from '../exit-codes.ts'
import { createImageReader } from '../files/images.ts'
import { readAnyFiles } from '../files/read.ts'
import { type Context, printableJson } from '../terminal.ts'

export type ContentOptions = { title?: string; image?: string[]; file?: string[]; diff?: string; json?: boolean }

type Content = { message: string; title: string | undefined; uploads: Upload[]; warnings: string[] }

/** Long enough for a relay to restart, and short enough that a wrong URL fails a script soon. */
const sendRetrySeconds = 15

/** What `ask` and `notify` send. A script names its attachments itself, so a bad one stops it before anyone is disturbed. */
export async function readContent(
  { environment, terminal }: Context,
  argument: string | undefined,
  { title, image: sources = [], file: files = [], diff }: ContentOptions,
): Promise<Content> {
  const fromStdin = argument === '-' || (argument === undefined && !terminal.stdinIsKeyboard)
  const message = fromStdin ? (await terminal.readStdin()).trimEnd() : argument
  if (!message?.trim()) throw new UsageError('The message is empty. Give it as an argument, or pipe it to stdin.')
  if (diff?.trim() === '') throw new UsageError('--diff is empty. Give "working", a git revision or a range.')
  const count = sources.length + files.length + (diff ? 1 : 0)
  if (count > limits.images) {
    throw new UsageError(
      `There are ${count} ${count > sources.length ? 'attachments' : 'images'}, and the limit is ${limits.images}.`,
    )
  }
  const { images, warnings } = await readImages(sources, createImageReader(environment))
  if (warnings.length > 0) throw new UsageError(`${warnings.join('\n')} Nothing was sent.`)
  const read = await readAnyFiles(environment)({ images, files, diff }).catch((error: Error) => {
    throw new UsageError(`${error.message} Nothing was sent.`)
  })
  for (const warning of read.warnings) terminal.remark(warning)
  for (const { source, ownerOnly } of read.uploads) {
    if (ownerOnly) terminal.remark(`The image ${nameOf(source)} is shown only to you: ${ownerOnly}.`)
  }
  return { message, title, uploads: read.uploads, warnings: read.warnings }
}

/** Uploads the attachments, and gives the fields for a question. An update has all of them but `shared`. */
export async function uploadContent(
  { environment }: Context,
  client: Client,
  { uploads, ...text }: Content,
  options: RequestOptions,
): Promise<Omit<Content, 'uploads'> & { attachments: string[]; shared: string[]; run: RunReport }> {
  const attachments: string[] = []
  for (const { bytes, file } of uploads) attachments.push((await client.upload(bytes, options, file)).id)
  const run = await describeRun({ id: randomUUID(), client: 'beckon', directory: environment.directory })
  const shared = attachments.filter((_, index) => !uploads[index]?.ownerOnly)
  return { ...text, attachments, shared, run }
}

export function sendOptions({ terminal }: Context, seconds = sendRetrySeconds): RequestOptions & { onRetry(): void } {
  let told = false
  return {
    retrySeconds: Math.min(seconds, sendRetrySeconds),
    onRetry() {
      if (!told) terminal.remark('The relay is not answering. Trying again…')
      told = true
    },
  }
}

export async function notify(context: Context, argument: string | undefined, options: ContentOptions): Promise<number> {
  const content = await readContent(context, argument, options)
  const { client } = await connect(context.environment)
  const sending = sendOptions(context)
  const { run, shared: _, ...fields } = await uploadContent(context, client, content, sending)
  // This process ends now, so the app must not offer to send it a note.
  const body = { ...fields, run: { ...run, aliveSeconds: 1 } }
  const update = await client.call('POST /updates', { body, idempotencyKey: randomUUID() }, sending)
  if (options.json) context.terminal.print(printableJson(update))
  else context.terminal.remark('The relay has your update.')
  return exitCodes.ok
}
