// What the value of `diff` asks git to compare.
import type { Repository } from './git.ts'

/**
 * The ids of two commits or trees. Without `to`, it is the working tree, with its untracked files. Being ids, they
 * cannot be an option, a path or a single blob.
 */
export type Comparison = { from: string; to?: string }

/** An error's message completes "There is no diff to show: …". */
export async function comparisonOf(
  { git }: Repository,
  given: string,
): Promise<{ comparison: Comparison; warning?: string }> {
  const find = async (revision: string): Promise<string> =>
    revision.startsWith('-') ? '' : (await git('rev-parse', '--verify', '--quiet', `${revision}^{commit}`)).trim()
  async function commit(revision: string): Promise<string> {
    const id = await find(revision).catch(() => '')
    if (/^[\da-f]+$/.test(id)) return id
    throw new Error(
      `${JSON.stringify(revision)} is no commit of this repository. Give "working", a revision such as HEAD~1, or a range such as main...HEAD`,
    )
  }
  const isBranch = async (revision: string): Promise<boolean> =>
    /^(refs\/(heads|remotes)\/|FETCH_HEAD)/.test(await git('rev-parse', '--symbolic-full-name', revision))

  if (given === 'working') {
    // Before the first commit, everything is new.
    return { comparison: { from: (await find('HEAD')) || (await git('hash-object', '-t', 'tree', '--stdin')).trim() } }
  }
  const range = given.endsWith('^!') ? `${given.slice(0, -1)}..${given.slice(0, -2)}` : given
  const [, left, dots, right] = range.match(/^(.*?)(\.\.\.?)(.*)$/) ?? [range, range]
  const [start, end] = [left || 'HEAD', right || 'HEAD']
  const from = await commit(start)
  const tip = dots ? await commit(end) : await find(end)
  const to = dots && tip
  const base = tip && (await git('merge-base', from, tip)).trim()
  // From its tip, what others have added to a branch since would show as undone by this work.
  if (base === from || (base && (dots === '...' || (await isBranch(start))))) return { comparison: { from: base, to } }
  const warning = `${JSON.stringify(start)} has commits that ${JSON.stringify(end)} lacks, and the diff shows their changes as undone.`
  return { comparison: { from, to }, warning }
}
