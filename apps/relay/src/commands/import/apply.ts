import { NewChannel } from '@beckon/contract'
import { writeSettings } from '../../common/settings-store.ts'
import { stageConfigEdit } from '../../config/edit-file.ts'
import type { LoadedConfig } from '../../config/index.ts'
import { findName } from '../../features/accounts/index.ts'
import { addChannel, changeNotificationSettings } from '../../features/notify/index.ts'
import { OperatorError } from '../../platform/operator-error.ts'
import type { AppDeps } from '../../platform/platform.ts'
import type { BarkPlan, ImportPlan } from './plan.ts'

export type ImportTarget = { userName: string; configFile: LoadedConfig['file'] }

/** Stores all of the plan or none of it. Importing the same file again changes nothing. */
export async function applyImport(
  { db, clock }: Pick<AppDeps, 'db' | 'clock'>,
  { relay, settings, paused, bark }: ImportPlan,
  { userName, configFile }: ImportTarget,
): Promise<void> {
  const channel = bark && parseBark(bark)
  const edit = stageConfigEdit(configFile, relay)
  try {
    await db.write(async (tx) => {
      const user = await findName(tx, userName)
      if (user?.kind !== 'user') {
        throw new OperatorError(`There is no user "${userName}". Add one first, with \`beckon-relay user add\`.`)
      }
      await writeSettings(tx, user.id, settings)
      if (paused !== undefined) await changeNotificationSettings(tx, user.id, { paused })
      if (channel) await addChannel(tx, { ownerId: user.id, channel, now: clock.now() })
    })
    edit?.commit()
  } finally {
    edit?.discard()
  }
}

function parseBark(bark: BarkPlan): NewChannel {
  const { data, error } = NewChannel.safeParse({ kind: 'bark', ...bark })
  if (data) return data
  const [issue] = error.issues
  throw new OperatorError(
    `Bark's ${issue?.path.join('.')} is not valid: ${issue?.message}. Correct it and import again.`,
  )
}
