import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { root } from '../../../scripts/setup/shell.js'

/** The parts of one route, tool or command, each with what holds of it, as in `"body.to": ["string"]`. */
export type Parts = Record<string, string[]>

/** All that an outside program may rely on. Every trait is a promise of ours, but for `required`, which is a demand. */
export type Surface = Record<string, Parts>

const folder = join(root, 'tests/fixtures/releases')

export const snapshotFile = (commit: string) => join(folder, `${commit}.json`)

export const readSnapshot = (commit: string): Surface => JSON.parse(readFileSync(snapshotFile(commit), 'utf8'))

/** The released commits. */
export const releases = readdirSync(folder).map((name) => basename(name, '.json'))

/** The routes between our own programs, which releases before 0.2.0 listed in their OpenAPI document. */
const ours = /\/api\/v1\/(runs\/\*\/(heartbeat|watch|progress|end|pending|received)$|questions\/(withdraw$|\*\/calls))/

/** Fields of public routes that only our own programs used. No release's manual names them. */
const ourFields = [
  /^POST \/api\/v1\/questions: (body\.call\.checksIn|reply\.settings|reply\.heardBy)\b/,
  /^GET \/api\/v1\/questions\/\*: (query run|query known|reply\.news)\b/,
  /\/api\/v1\/channels.*: reply\.(items\[\]\.)?paired\b/,
]

/** Says, a line for each, what would break a program that was written against `released`. */
export function findBreaks(released: Surface, current: Surface): string[] {
  return Object.entries(released).flatMap(([name, before]) => {
    if (ours.test(name)) return []
    const after = current[name]
    if (!after) return [`${name} is gone`]
    return [...losses(before, after), ...newDemands(before, after)]
      .map((line) => `${name}: ${line}`)
      .filter((line) => !ourFields.some((field) => field.test(line)))
  })
}

function losses(before: Parts, after: Parts): string[] {
  return Object.entries(before).flatMap(([part, traits]) => {
    if (!after[part]) return [`${part} is gone`]
    const lost = traits.filter((trait) => trait !== 'required' && !after[part].includes(trait))
    return lost.map((trait) => `${part} has lost ${trait}`)
  })
}

/** A required field inside a new object demands nothing of a program that never sends the object. */
function newDemands(before: Parts, after: Parts): string[] {
  const hasOldParent = (part: string) => !part.includes('.') || part.slice(0, part.lastIndexOf('.')) in before
  return Object.keys(after)
    .filter((part) => after[part].includes('required') && !before[part]?.includes('required') && hasOldParent(part))
    .map((part) => `${part} has become required`)
}
