// Which untracked files a diff takes when there are too many, and how it names the rest.
import { extname } from 'node:path'

function groupBy(paths: string[], keyOf: (path: string) => string): string[][] {
  const groups = new Map<string, string[]>()
  for (const path of paths) groups.get(keyOf(path))?.push(path) ?? groups.set(keyOf(path), [path])
  return [...groups.values()]
}

/**
 * How many ways the room is divided before each path gets its part, if each folder divides its own evenly: among the
 * kinds of file in it and its subfolders. That is a few for a new source file, and thousands for a build's output.
 */
function crowdsOf(paths: string[]): Map<string, number> {
  const crowds = new Map<string, number>()
  function divide(inFolder: string[], start: number, ways: number): void {
    const slashIn = (path: string): number => path.indexOf('/', start)
    const kinds = groupBy(inFolder, (path) => (slashIn(path) < 0 ? extname(path) : '/'))
    for (const kind of kinds) {
      const parts = groupBy(kind, (path) => path.slice(0, slashIn(path) + 1 || undefined))
      for (const part of parts) {
        const [first = ''] = part
        const crowd = ways * kinds.length * parts.length
        if (slashIn(first) < 0) crowds.set(first, crowd)
        else divide(part, slashIn(first) + 1, crowd)
      }
    }
  }
  divide(paths, 0, 1)
  return crowds
}

/** At most `most` of the paths, the least crowded first. Those that are equally crowded go or stay together. */
export function leastCrowded(paths: string[], most: number): string[] {
  const crowds = crowdsOf(paths)
  const crowdOf = (path = ''): number => crowds.get(path) ?? Infinity
  const ordered = paths.toSorted((one, other) => crowdOf(one) - crowdOf(other))
  const apart = ordered.filter((path) => crowdOf(path) < crowdOf(ordered[most]))
  return apart.length > 0 ? apart : ordered.slice(0, most)
}

/** Names the paths by their folders, the smallest group first. */
export function byFolder(paths: string[]): { path: string; count: number }[] {
  return groupBy(paths, (path) => path.slice(0, path.indexOf('/') + 1))
    .flatMap((group) => {
      if (group.length <= 3) return group.map((path) => ({ path, count: 1 }))
      let folder = group[0]?.replace(/[^/]*$/, '') ?? ''
      while (!group.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, '')
      return { path: folder || './', count: group.length }
    })
    .sort((one, other) => one.count - other.count)
}
