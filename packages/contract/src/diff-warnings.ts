// What a diff does not show, in English. An agent reads these words, and so does the app in that language.
import type { DiffWarning } from './changes.ts'

const figure = (count: number): string => count.toLocaleString('en')

/** The warning for both the agent and the person. */
export const keysHidden = (count: number, where: string): string =>
  count === 1
    ? `What looks like a key was hidden in ${where}.`
    : `What look like ${count} keys were hidden in ${where}.`

export function describeDiffWarning({ reason, paths, more, count = 0, detail }: DiffWarning): string {
  const named = paths.map(({ path, files }) => `${files ? `${figure(files)} in ` : ''}${JSON.stringify(path)}`)
  const names = `${named.join(', ')}${more > 0 ? ` and ${figure(more)} more` : ''}`
  const onlyListed = (why: string): string => `Listed in the diff but not shown, as ${why}: ${names}.`
  const notShown = (why = ''): string => `What changed in ${names} is not shown: ${why}.`
  return {
    credential: onlyListed('named like credentials'),
    filtered: onlyListed('kept under a git filter, such as LFS or git-crypt, and perhaps unchanged'),
    ignored: onlyListed('now ignored by git'),
    binary: onlyListed('binary or too large'),
    room: onlyListed('past its size limit'),
    repository: onlyListed('a repository of its own'),
    unreadable: onlyListed('unreadable'),
    not_utf8: `Not UTF-8, so bytes outside ASCII are shown as numbers: ${names}.`,
    keys: keysHidden(count, `the diff of ${names}`),
    too_many: `A diff takes ${figure(count)} files at most, so these are left out: ${names}.`,
    submodule: `What changed in the submodule ${names} is not shown: ${detail}.`,
    removed: notShown('it has been removed'),
    new_repository: notShown('it is a new repository of its own'),
    failed: notShown(detail),
  }[reason]
}
