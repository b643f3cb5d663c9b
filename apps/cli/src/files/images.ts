import { systemClock, within } from '@beckon/client'
import { limits } from '@beckon/contract/limits'
import { type ImageReader, readDataUrl, tooLarge } from '@beckon/tools/images'
import { createTransport, type Environment, readPositiveNumber } from '../connection/index.ts'
import { findLookalike, locateFile, readLocalFile } from './local-file.ts'

const defaultRemoteSeconds = 5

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

function findProblem({ ok, status, headers }: Response, maxBytes: number): Error | undefined {
  if (!ok) return new Error(`its server answered with HTTP ${status}`)
  if (!/^image\//i.test(headers.get('content-type') ?? '')) return new Error('its content type is not that of an image')
  return Number(headers.get('content-length')) > maxBytes ? tooLarge(maxBytes) : undefined
}
