import { execSync } from 'node:child_process'

/** Runs a line of shell in a folder, with a git that reads none of this machine's settings. */
export function shellIn(cwd) {
  const author = { GIT_AUTHOR_NAME: 'A', GIT_COMMITTER_NAME: 'A', EMAIL: 'a@example.com' }
  const env = { PATH: process.env.PATH, HOME: cwd, ...author }
  return (line) => String(execSync(line, { cwd, env, stdio: 'pipe' }))
}

export const commitAll = 'git init -qb main; git add -A; git commit -qm Work'
