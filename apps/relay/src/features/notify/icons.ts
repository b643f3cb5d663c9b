import { createHmac } from 'node:crypto'
import { apiBase } from '@beckon/contract'
import { loadKey } from '../../db/index.ts'
import { hashSecret, newSecret } from '../../platform/ids.ts'
import type { Platform } from '../../platform/platform.ts'

export type Icons = {
  pathOf(attachmentId: string): string
  /** The attachment that the end of such a path names, if its signature holds. */
  idOf(grant: string): string | undefined
}

/** A phone fetches a notification's icon with no credential, so the address is signed. It never varies, for Bark's cache. */
export async function createIcons({ db }: Platform): Promise<Icons> {
  const key = await loadKey(db, 'icons', newSecret)
  const grantFor = (id: string): string => `${id}.${createHmac('sha256', key).update(id).digest('hex').slice(0, 32)}`

  return {
    pathOf: (id) => `${apiBase}/notifications/icons/${grantFor(id)}`,
    idOf(grant) {
      const [id = ''] = grant.split('.')
      // Hashes are compared, so that the time taken says nothing of the signature.
      return hashSecret(grant) === hashSecret(grantFor(id)) ? id : undefined
    },
  }
}
