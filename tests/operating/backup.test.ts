import { test } from 'vitest'
import { expectBackupUnderLoadToRestore } from '../support/backup-under-load.ts'

test('a backup taken under load restores with its tokens, sign-ins, subscriptions and open questions', () =>
  expectBackupUnderLoadToRestore({}))
