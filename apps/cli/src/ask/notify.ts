import { randomUUID } from 'node:crypto'
import { connect } from '../connection/index.ts'
import { exitCodes } from '../exit-codes.ts'
import { type Context, printableJson } from '../terminal.ts'
import { type ContentOptions, readContent, sendOptions, uploadContent } from './content.ts'

export async function notify(context: Context, argument: string | undefined, options: ContentOptions): Promise<number> {
  const content = await readContent(context, argument, options)
  const { client } = await connect(context.environment)
  const sending = sendOptions(context)
  const { run, ...fields } = await uploadContent(context, client, content, sending)
  // This process ends now, so the app must not offer to send it a note.
  const body = { ...fields, run: { ...run, aliveSeconds: 1 } }
  const update = await client.call('POST /updates', { body, idempotencyKey: randomUUID() }, sending)
  if (options.json) context.terminal.print(printableJson(update))
  else context.terminal.remark('The relay has your update.')
  return exitCodes.ok
}
