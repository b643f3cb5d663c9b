import { realpath } from 'node:fs/promises'
import { basename, relative, sep } from 'node:path'
import { describeCause } from '@beckon/client'
import { toFileName } from '@beckon/contract/files'
import { readImageHeader } from '@beckon/contract/image'
import { limits } from '@beckon/contract/limits'
import type { FileReader, Read, Upload } from '@beckon/tools/attachments'
import { notAttached } from '@beckon/tools/images'
import type { Environment } from '../connection/index.ts'
import { locateFile, readLocalFile } from '../images/index.ts'
import { type Claim, findPlaces, isWithin, type Places, refusalOf } from './allowed.ts'
import { readGitDiff } from './git-diff.ts'

/** For what a model names. */
export const readProjectFiles = (environment: Environment, claim?: Claim): FileReader =>
  reader(environment, { guarded: true, claim })

/** For what a person typed: any path, and the diff of any repository. A diff still leaves credentials out. */
export const readAnyFiles = (environment: Environment): FileReader => reader(environment, { guarded: false })

function reader(environment: Environment, { guarded, claim }: { guarded: boolean; claim?: Claim }): FileReader {
  async function readOne(source: string, places: Places, signal?: AbortSignal): Promise<Upload> {
    const located = locateFile(source, environment)
    const real = await realpath(located).catch(() => undefined)
    const refusal = guarded && real && refusalOf(places, located, real)
    if (refusal) throw new Error(refusal)
    if (guarded && !real) throw new Error('there is no such file')
    const bytes = await readLocalFile(real ?? located, limits.fileBytes, signal)
    // An SVG has no size here, and is more often meant as source.
    if (bytes.length <= limits.imageBytes && readImageHeader(bytes)?.width) return { source, bytes }
    const { project } = places
    const path = project && real && isWithin(project, real) ? relative(project, real).replaceAll(sep, '/') : source
    return { source, bytes, file: { name: toFileName(basename(located)), path: path.slice(-limits.path) } }
  }

  return async ({ files = [], diff }, signal) => {
    const places = await findPlaces(environment, claim)
    const read: Read = { uploads: [], warnings: [] }
    if (diff) {
      const folder = places.project ?? (guarded ? undefined : environment.directory)
      if (!folder) throw new Error("There is no diff to show: this agent's client has no project open there.")
      const { text, warnings } = await readGitDiff({ ...environment, directory: folder }, diff, signal)
      read.uploads.push({ source: 'git diff', bytes: Buffer.from(text), file: { name: toFileName(`${diff}.diff`) } })
      read.warnings.push(...warnings)
    }
    for (const source of files) {
      try {
        read.uploads.push(await readOne(source, places, signal))
      } catch (error) {
        if (!guarded) throw new Error(notAttached(source, describeCause(error), 'file'))
        read.warnings.push(notAttached(source, describeCause(error), 'file'))
      }
    }
    return read
  }
}
