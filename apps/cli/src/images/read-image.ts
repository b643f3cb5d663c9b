import { constants, open } from 'node:fs/promises'
import { describeCause, systemClock, within } from '@beckon/client'
import { limits } from '@beckon/contract/limits'
import { type ImageReader, readDataUrl, tooLarge } from '@beckon/tools/images'
import { createTransport, type Environment, readPositiveNumber } from '../connection/index.ts'
import { findLookalike, locateFile } from './locate-file.ts'

const defaultRemoteSeconds = 5
const localSeconds = 10

const fileProblems: Record<string, string> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  EACCES: 'permission to read it was denied',
  EISDIR: 'it is a directory',
  ENAMETOOLONG: 'it is too long for a path; inline bytes need a data: URL',
  ERR_INVALID_ARG_VALUE: 'it is not a valid path',
}

/** Reads paths and URLs. Give it to `readImages`, which lets only images through. */
export function createImageReader(environment: Environment): ImageReader {
  const transport = createTransport(environment)
  const remoteSeconds =
    readPositiveNumber(environment, 'INTERACTIVE_FEEDBACK_REMOTE_IMAGE_TIMEOUT_SEC') ?? defaultRemoteSeconds
  const remoteBytes = Math.min(
    readPositiveNumber(environment, 'INTERACTIVE_FEEDBACK_REMOTE_IMAGE_MAX_BYTES') ?? Infinity,
    limits.imageBytes,
  )

  async function download(url: string, signal: AbortSignal): Promise<Uint8Array> {
    const response = await transport(url, { method: 'GET', headers: { accept: 'image/*' }, redirect: 'follow', signal })
    const problem = findProblem(response, remoteBytes)
    if (problem) {
      await response.body?.cancel()
      throw problem
    }
    const chunks: Uint8Array[] = []
    let total = 0
    for await (const chunk of response.body ?? []) {
      total += chunk.byteLength
      if (total > remoteBytes) throw tooLarge(remoteBytes)
      chunks.push(chunk)
    }
    return Buffer.concat(chunks)
  }

  return async (source, signal) => {
    if (/^data:/i.test(source)) return readDataUrl(source)
    if (!/^https?:\/\//i.test(source)) {
      return readLocalFile(findLookalike(locateFile(source, environment)), limits.imageBytes, signal)
    }
    return within({ clock: systemClock, ms: remoteSeconds * 1000, signal }, (deadline) => download(source, deadline))
  }
}

/** Reads a regular file, or throws an error whose message completes "It was not attached: …". */
export function readLocalFile(
  path: string | Promise<string>,
  maxBytes: number,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  return within({ clock: systemClock, ms: localSeconds * 1000, signal }, (deadline) =>
    unlessAborted(
      Promise.resolve(path).then((found) => readFile(found, maxBytes)),
      deadline,
    ),
  )
}

function findProblem({ ok, status, headers }: Response, maxBytes: number): Error | undefined {
  if (!ok) return new Error(`its server answered with HTTP ${status}`)
  if (!/^image\//i.test(headers.get('content-type') ?? '')) return new Error('its content type is not that of an image')
  return Number(headers.get('content-length')) > maxBytes ? tooLarge(maxBytes) : undefined
}

async function readFile(path: string, maxBytes: number): Promise<Uint8Array> {
  // Without O_NONBLOCK, opening a named pipe waits for a writer for ever.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK).catch((error: unknown) => {
    throw new Error(fileProblems[Object(error).code] ?? describeCause(error))
  })
  try {
    const found = await file.stat()
    if (found.isDirectory()) throw new Error(fileProblems.EISDIR)
    if (!found.isFile()) throw new Error('it is a pipe or a device, not a file')
    if (found.size > maxBytes) throw tooLarge(maxBytes)
    return await file.readFile()
  } finally {
    await file.close()
  }
}

/** A read from a stalled network drive cannot be cancelled, only left behind. */
function unlessAborted(reading: Promise<Uint8Array>, signal: AbortSignal): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason))
    reading.then(resolve, reject)
  })
}
