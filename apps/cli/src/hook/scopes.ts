// Some clients run both the user's hooks and the project's, which would report each event twice.
import { readFileSync } from 'node:fs'

/** Ends the command of a project's hook. */
export const projectFlag = '--project'

/** Whether this is a project's hook, and the one in `usersFile` gets the same event. */
export function isSecondHook(clientName: string, flags: string[], usersFile: string): boolean {
  if (!flags.includes(projectFlag)) return false
  try {
    // For a project in the home folder, that file is the project's too.
    const usersHook = new RegExp(String.raw`\bbeckon(\.js)? hook ${clientName}\b(?!( \w+)? ${projectFlag})`)
    return usersHook.test(readFileSync(usersFile, 'utf8'))
  } catch {
    return false
  }
}
