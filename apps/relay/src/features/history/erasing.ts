import type { Tx } from '../../db/index.ts'
import type { Platform } from '../../platform/platform.ts'
import { eraseInput } from '../questions/index.ts'
import { deleteAttachmentIfUnused, releaseAttachments } from './store.ts'

const everyMs = 10 * 60_000
/** Short of a day by more than the time between two runs. */
const keptMs = 23 * 3_600_000

/** Erases the input of each permission within a day of its closing. No setting keeps it, since it may hold keys. */
export function mountErasing({ db, clock, lifecycle }: Platform): void {
  /** One for each write, since an input can be a whole file. */
  async function eraseOne(tx: Tx): Promise<boolean> {
    await tx.lock('retention')
    const erased = await eraseInput(tx, clock.now() - keptMs)
    if (!erased) return false
    await releaseAttachments(tx, erased.id, erased.attachmentIds)
    for (const id of erased.attachmentIds) await deleteAttachmentIfUnused(tx, id)
    return true
  }

  lifecycle.every('erase the input of closed permissions', everyMs, async () => {
    let count = 0
    while (!lifecycle.stopping && (await db.write(eraseOne))) count++
    if (count > 0) await db.purge?.()
  })
}
