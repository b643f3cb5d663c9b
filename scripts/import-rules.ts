import { posix } from 'node:path'
import { checkWrites } from './table-writers.ts'

/** Source text by its path from the repository's root. */
export type Sources = Record<string, string>

type Place = { path: string; workspace: string; feature?: string }

/** A workspace imports only those before it, and every app comes after every package. */
const packageOrder = ['packages/contract', 'packages/markdown', 'packages/mask', 'packages/client', 'packages/tools']
const belowFeatures = /^apps\/(relay\/src\/(db|platform|config)|web\/src\/ui)\//

function locate(path: string): Place {
  return {
    path,
    workspace: path.split('/').slice(0, 2).join('/'),
    feature: /^apps\/\w+\/src\/features\/[^/]+(?=\/)/.exec(path)?.[0],
  }
}

function specifiersIn(text: string): string[] {
  const pattern = /^(?:import|export)\s(?:[^'=;]*?\sfrom\s)?'([^']+)'|\bimport\(\s*'([^']+)'/gm
  return [...text.matchAll(pattern)].map(([, declared, dynamic]) => (declared ?? dynamic ?? '').replace(/\?.*/, ''))
}

/**
 * Within a feature of the relay, a file imports only from its own layer and those below. Whatever is not an index,
 * routes or a store is a service, unless it imports nothing, like a table of constants.
 */
function layerOf(path: string, sources: Sources): number {
  const text = sources[path]
  if (path === `${locate(path).feature}/index.ts`) return 3
  if (path.endsWith('routes.ts')) return 2
  return path.endsWith('store.ts') || (text !== undefined && specifiersIn(text).length === 0) ? 0 : 1
}

/** Keeps each route, and each write to a table, where a reader of the relay would look for it. */
function checkRelaySource({ path, feature }: Place, text: string): string[] {
  if (!path.startsWith('apps/relay/') || path.startsWith('apps/relay/src/db/')) return []
  const isStore = path.endsWith('store.ts')
  const problems = isStore ? checkWrites(feature && posix.basename(feature), text) : []
  if (!isStore && /(?<!-)\borm\b/.test(text)) problems.push('queries the database, which is for files named *store.ts')
  if (!path.endsWith('routes.ts') && /\.handle\(/.test(text))
    problems.push('serves a route, which is for files named *routes.ts')
  return problems.map((problem) => `${path} ${problem}`)
}

function checkLibrary(from: Place, specifier: string): string | undefined {
  if (specifier.startsWith('drizzle-orm') && !/store\.ts$|^apps\/relay\/src\/db\//.test(from.path)) {
    return 'only stores and db/ know drizzle'
  }
  const name = /^@beckon\/(\w+)/.exec(specifier)?.[1]
  if (!name) return undefined
  const rank = packageOrder.indexOf(`packages/${name}`)
  const ownRank = packageOrder.indexOf(from.workspace)
  if (rank === -1) return 'nothing imports an app'
  return ownRank !== -1 && rank >= ownRank ? `packages depend in the order ${packageOrder.join(', ')}` : undefined
}

function checkFile(from: Place, to: Place, sources: Sources): string | undefined {
  if (to.path === 'package.json') return undefined
  if (from.workspace !== to.workspace) return 'another workspace is imported by its package name'
  if (to.feature && belowFeatures.test(from.path)) return 'features build on this folder, not it on them'
  if (to.feature && to.feature !== from.feature && !/^\/index\.tsx?$/.test(to.path.slice(to.feature.length))) {
    return 'a feature is reached through its index'
  }
  const layered = from.workspace === 'apps/relay' && from.feature && from.feature === to.feature
  const upwards = layered && layerOf(to.path, sources) > layerOf(from.path, sources)
  return upwards ? 'imports run from index to routes to service to store' : undefined
}

function findCycle(edges: Map<string, Set<string>>): string[] | undefined {
  const cleared = new Set<string>()
  function visit(node: string, trail: string[]): string[] | undefined {
    if (trail.includes(node)) return [...trail.slice(trail.indexOf(node)), node]
    if (cleared.has(node)) return undefined
    for (const next of edges.get(node) ?? []) {
      const cycle = visit(next, [...trail, node])
      if (cycle) return cycle
    }
    cleared.add(node)
    return undefined
  }
  return [...edges.keys()].map((node) => visit(node, [])).find(Boolean)
}

/** Each break of the architecture's import rules, as a line for the terminal. Biome finds cycles between files. */
export function checkImports(sources: Sources): string[] {
  const problems: string[] = []
  const featureEdges = new Map<string, Set<string>>()
  const environmentReaders = new Map<string, string>()

  for (const [path, text] of Object.entries(sources)) {
    const from = locate(path)
    problems.push(...checkRelaySource(from, text))
    for (const specifier of specifiersIn(text)) {
      const to = specifier.startsWith('.') ? locate(posix.join(posix.dirname(path), specifier)) : undefined
      const problem = to ? checkFile(from, to, sources) : checkLibrary(from, specifier)
      if (problem) problems.push(`${path} imports ${specifier}: ${problem}`)
      if (from.feature && to?.feature && from.feature !== to.feature) {
        featureEdges.set(from.feature, (featureEdges.get(from.feature) ?? new Set<string>()).add(to.feature))
      }
    }
    if (!/\bprocess\.env\b/.test(text)) continue
    const earlier = environmentReaders.get(from.workspace)
    if (earlier) problems.push(`${path} reads the environment, which is for ${earlier} alone`)
    else environmentReaders.set(from.workspace, path)
  }

  const cycle = findCycle(featureEdges)
  if (cycle) problems.push(`features import each other: ${cycle.join(' -> ')}`)
  return problems
}
