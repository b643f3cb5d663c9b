// The first release's shim takes a reply that is no image for an outage, and would hold the answer back for a minute.
import type { Attachment } from '@beckon/contract'
import type { Context } from 'hono'
import type { Tx } from '../../db/index.ts'
import type { Caller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { isForUnversionedShim } from './store.ts'

/** That shim calls itself what any Node program does, so the question that it asked has to tell them apart. */
export async function refuseFirstShim(
  tx: Tx,
  { req }: Context,
  caller: Caller,
  { id, name }: Attachment,
): Promise<void> {
  if (name === undefined || caller.kind !== 'token' || !/^(node|undici)$/.test(req.header('user-agent') ?? '')) return
  if (!(await isForUnversionedShim(tx, caller.tokenId, id))) return
  throw new RelayError(
    'conflict',
    `It is the file ${JSON.stringify(name)}, and this version of Beckon's command takes only images. Ask the user to paste its text, or to install the relay's own version`,
  )
}
