import { readFile, realpath, stat } from 'node:fs/promises'
import { basename, dirname, join, relative, sep } from 'node:path'
import { describeCause } from '@beckon/client'
import { toFileName } from '@beckon/contract/characters'
import { describeDiffWarning, keysHidden } from '@beckon/contract/diff-warnings'
import { readImageHeader } from '@beckon/contract/image'
import { limits } from '@beckon/contract/limits'
import type { FileReader, Read, Upload } from '@beckon/tools/attachments'
import { nameOf, notAttached } from '@beckon/tools/images'
import { type Environment, findRepository } from '../connection/index.ts'
import { type AllowedFolders, type Claim, findAllowedFolders, isWithin, refusalOf } from './allowed.ts'
import { comparisonOf } from './comparison.ts'
import { openRepository, type Repository } from './git.ts'
import { readGitDiff } from './git-diff.ts'
import { hideKeysIn } from './hide-keys.ts'
import { findLookalike, locateFile, readLocalFile } from './local-file.ts'

/** `beganAt` is when the agent's run began. `folder` is its project's, if it has moved to a directory below that. */
type Agent = { claim?: Claim; beganAt: number; folder?: string }

/** For what a model names. What others may not get is marked `ownerOnly`. */
export const readProjectFiles =
  (environment: Environment, agent: Agent): FileReader =>
  (sources, signal) =>
    readAll({ environment, agent, signal }, sources)

/** For what a person typed: any path, and the diff of any repository. The rules for diffs and filters still hold. */
export const readAnyFiles =
  (environment: Environment): FileReader =>
  (sources, signal) =>
    readAll({ environment, signal }, sources)

type Call = { environment: Environment; agent?: Agent; signal?: AbortSignal }
type Reading = Call & { folders: AllowedFolders; open(root: string): Promise<Repository> }

/** It only stores a file elsewhere, so anyone may be shown an image under it. Any other filter may encrypt. */
const lfs = 'lfs'
const binaryReason = 'it holds what looks like a key, which cannot be hidden in a binary file'

/** An SVG does not count: given as a file, it is more often meant as source code. */
const isPicture = (bytes: Uint8Array): boolean => Boolean(readImageHeader(bytes)?.width)

async function readAll(call: Call, { images = [], files = [], diff }: Parameters<FileReader>[0]): Promise<Read> {
  const { environment, agent, signal } = call
  const repositories = new Map<string, Promise<Repository>>()
  function open(directory: string): Promise<Repository> {
    const repository = repositories.get(directory) ?? openRepository({ ...environment, directory }, signal)
    repositories.set(directory, repository)
    return repository
  }
  const folders = await findAllowedFolders(
    { ...environment, directory: agent?.folder ?? environment.directory },
    agent?.claim,
  )
  const reading = { ...call, folders, open }
  const read: Read = { uploads: [], warnings: [] }

  async function add(upload: Upload): Promise<void> {
    const { source, file } = upload
    const { bytes, count } = isPicture(upload.bytes) ? { ...upload, count: 0 } : await hideKeysIn(upload.bytes)
    if (!bytes) return void read.warnings.push(notAttached(source, binaryReason, file ? 'file' : 'image'))
    read.uploads.push({ ...upload, bytes })
    if (count > 0) read.warnings.push(keysHidden(count, nameOf(source)))
  }

  for (const image of images) await add({ ...image, ownerOnly: await whyImageIsOwnerOnly(reading, image.source) })
  if (diff) {
    try {
      const folder = folders.project ?? (agent ? undefined : environment.directory)
      if (!folder) throw new Error("this agent's client has no project open there")
      const repository = await open(folder)
      const { comparison, warning } = await comparisonOf(repository, diff)
      const { text, warnings: found } = await readGitDiff([{ repository, prefix: '', comparison }])
      const warnings = found.map(describeDiffWarning)
      if (!text)
        throw new Error([`git finds no changes for ${JSON.stringify(diff)}`, ...warnings].join('. ').replace(/\.$/, ''))
      read.uploads.push({ source: 'git diff', bytes: Buffer.from(text), file: { name: toFileName(`${diff}.diff`) } })
      read.warnings.push(...(warning ? [warning] : []), ...warnings)
    } catch (error) {
      signal?.throwIfAborted()
      throw new Error(`There is no diff to show: ${describeCause(error)}.`)
    }
  }
  for (const source of files) {
    try {
      const upload = await readOne(reading, source)
      if (typeof upload === 'string') read.warnings.push(notAttached(source, upload, 'file'))
      else await add(upload)
    } catch (error) {
      if (!agent) throw new Error(notAttached(source, describeCause(error), 'file'))
      read.warnings.push(notAttached(source, describeCause(error), 'file'))
    }
  }
  return read
}

/** For a file that is only named, it gives the reason. */
async function readOne(reading: Reading, source: string): Promise<Upload | string> {
  const { environment, agent, folders, signal } = reading
  const located = locateFile(source, environment)
  const real = await realpath(located).catch(() => undefined)
  const refusal = agent && real && refusalOf(folders, located, real)
  if (refusal) throw new Error(refusal)
  if (agent && !real) throw new Error('there is no such file')
  const filtered = real && (await whyFiltered(reading, real))
  if (filtered) return filtered
  const bytes = await readLocalFile(real ?? located, limits.fileBytes, signal)
  const upload = { source, bytes, ownerOnly: await whyOwnerOnly(reading, located) }
  if (bytes.length <= limits.imageBytes && isPicture(bytes)) return upload
  const { project } = folders
  const path = project && real && isWithin(project, real) ? pathIn(project, real) : source
  return { ...upload, file: { name: toFileName(basename(located)), path: path.slice(-limits.path) } }
}

const pathIn = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, '/')

async function whyImageIsOwnerOnly(reading: Reading, source: string): Promise<string | undefined> {
  const { agent, environment } = reading
  // The model wrote these bytes itself, as it did the message.
  if (/^data:/i.test(source)) return undefined
  // The machine may reach addresses that the other readers cannot.
  if (/^https?:\/\//i.test(source)) return agent && 'it was fetched from a URL'
  const path = await findLookalike(locateFile(source, environment))
  return agent ? whyOwnerOnly(reading, path) : whyFiltered(reading, await realpath(path).catch(() => path), lfs)
}

/** Others get only the project's files that git does not ignore, and temporary files written since the run began. */
async function whyOwnerOnly(reading: Reading, path: string): Promise<string | undefined> {
  const { agent, folders } = reading
  if (!agent) return undefined
  try {
    const real = await realpath(path)
    const refusal = refusalOf(folders, path, real) ?? (await whyFiltered(reading, real, lfs))
    if (refusal) return refusal
    const { project } = folders
    if (project && isWithin(project, real))
      return (await isIgnored(reading, project, real)) ? 'git ignores it' : undefined
    // Take the earlier time: a program can set `mtime` to the future, and moving an old file renews `ctime`.
    const { mtimeMs, ctimeMs } = await stat(real)
    return Math.min(mtimeMs, ctimeMs) < agent.beganAt ? 'it is a temporary file from before this run began' : undefined
  } catch (error) {
    return `it could not be checked: ${describeCause(error)}`
  }
}

/** Where git cannot run, as in a container without it, any filter that is named above a file may be its own. */
async function whyFiltered({ open }: Reading, real: string, except?: string): Promise<string | undefined> {
  try {
    const root = (await findRepository(dirname(real)))?.root
    const [filter] = root ? (await (await open(root)).filtered([pathIn(root, real)])).values() : []
    return filter === undefined || filter === except ? undefined : `git keeps it under the filter ${filter}`
  } catch (error) {
    if ((await filtersAbove(dirname(real))).every((filter) => filter === except)) return undefined
    return `its repository has a filter, such as LFS or git-crypt, and it could not be checked: ${describeCause(error)}`
  }
}

async function filtersAbove(folder: string): Promise<string[]> {
  const read = (name: string): Promise<string> => readFile(join(folder, name), 'utf8').catch(() => '')
  const attributes = `${await read('.gitattributes')}\n${await read('.git/info/attributes')}`
  const own = attributes.match(/(?<=\sfilter=)\S*/g) ?? []
  return dirname(folder) === folder ? own : [...own, ...(await filtersAbove(dirname(folder)))]
}

/** A repository inside the project has rules of its own, and may itself lie in an ignored folder. */
async function isIgnored(reading: Reading, project: string, path: string): Promise<boolean> {
  const root = (await findRepository(dirname(path)))?.root
  if (!root) return false
  if ((await (await reading.open(root)).ignored([pathIn(root, path)])).size > 0) return true
  return !isWithin(root, project) && isIgnored(reading, project, root)
}
