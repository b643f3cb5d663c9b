import { rm } from 'node:fs/promises'

/**
 * Removes a test's HOME. A hook's stand-in lives until that folder has gone, and may write to it meanwhile. Unlike
 * `rmSync`, `rm` lists a folder again when it retries.
 */
export const removeHome = (home: string) => rm(home, { recursive: true, force: true, maxRetries: 10 })
