// Checks the attachments that a question, answer, update or note names by id.
import { createHash } from 'node:crypto'
import { type Attachment, limits } from '@beckon/contract'
import { isFile } from '@beckon/contract/files'
import type { Tx } from '../../db/index.ts'
import type { Caller } from '../../platform/caller.ts'
import { RelayError } from '../../platform/errors.ts'
import { findDigest, findUploads, readChunk } from './store.ts'

/** A link's uploads are apart from its user's, so that a link reaches nothing else of theirs. */
export function uploaderOf(caller: Caller): string {
  if (caller.kind === 'token') return caller.tokenId
  return caller.kind === 'link' ? `${caller.userId}:${caller.questionId}` : caller.userId
}

/** Those of the attachments that the caller uploaded. */
async function findOwnUploads(tx: Tx, caller: Caller, ids: string[]): Promise<Attachment[]> {
  return ids.length > 0 ? findUploads(tx, uploaderOf(caller), ids) : []
}

export async function findOwnImages(tx: Tx, caller: Caller, ids: string[]): Promise<Attachment[]> {
  return (await findOwnUploads(tx, caller, ids)).filter((upload) => !isFile(upload))
}

/** `alsoAllowed` holds attachments that the caller may use although another uploaded them. */
export async function requireOwnUploads(
  tx: Tx,
  caller: Caller,
  ids: string[],
  alsoAllowed: Attachment[] = [],
): Promise<Attachment[]> {
  const found = [...(await findOwnUploads(tx, caller, ids)), ...alsoAllowed]
  return [...new Set(ids)].map((id) => {
    const attachment = found.find((candidate) => candidate.id === id)
    if (attachment) return attachment
    throw new RelayError('unknown_attachment', `attachments: "${id}" is not an upload of yours. Upload it again.`)
  })
}

/**
 * The ids of a first request's attachments and of its retry's, ready to be compared. A client that lost its record of
 * an upload sends the image again, so such a copy gets the id of the first.
 */
export async function pairUploads(
  tx: Tx,
  caller: Caller,
  first: Attachment[],
  ids: string[],
): Promise<{ stored: string[]; sent: string[] }> {
  const stored = first.map(({ id }) => id)
  const sent = [...new Set(ids)]
  for (const upload of await findOwnUploads(tx, caller, sent)) {
    const index = sent.indexOf(upload.id)
    const original = first[index]
    if (original && original.id !== upload.id && (await isCopy(tx, original, upload))) sent[index] = original.id
  }
  return { stored, sent }
}

async function isCopy(tx: Tx, original: Attachment, copy: Attachment): Promise<boolean> {
  if ((['mediaType', 'bytes', 'width', 'height', 'name'] as const).some((key) => original[key] !== copy[key]))
    return false
  const digest = await digestOf(tx, original.id)
  // If retention has deleted the original, only its size and type can be compared.
  return digest === undefined || digest === (await digestOf(tx, copy.id))
}

async function digestOf(tx: Tx, id: string): Promise<string | undefined> {
  const kept = await findDigest(tx, id)
  if (kept !== null) return kept
  const hash = createHash('sha256')
  for (let position = 0; ; position++) {
    const data = await readChunk(tx, id, position)
    if (!data) return hash.digest('base64url')
    hash.update(data)
  }
}

/** An image goes to a model, where an oversized one or a wrong type breaks the whole conversation. A file may be anything. */
export async function requireAnswerImages(
  tx: Tx,
  caller: Caller,
  ids: string[],
  alsoAllowed?: Attachment[],
): Promise<Attachment[]> {
  const attachments = await requireOwnUploads(tx, caller, ids, alsoAllowed)
  const count = (value: number) => value.toLocaleString('en')
  for (const { id, mediaType, width, height, bytes } of attachments.filter((attachment) => !isFile(attachment))) {
    const image = `attachments: "${id}"`
    if (mediaType !== 'image/png' && mediaType !== 'image/jpeg') {
      throw new RelayError('invalid_image', `${image} is ${mediaType}. An answer's images must be PNG or JPEG.`)
    }
    if (Math.max(width ?? 0, height ?? 0) > limits.answerImagePixels) {
      const limit = `${count(limits.answerImagePixels)} px`
      throw new RelayError(
        'limit_exceeded',
        `${image} is ${width} by ${height} px, past the limit of ${limit}. Shrink it.`,
      )
    }
    if (bytes > limits.answerImageBytes) {
      const limit = `1 MB (${count(limits.answerImageBytes)} bytes)`
      throw new RelayError(
        'limit_exceeded',
        `${image} is ${count(bytes)} bytes, past the limit of ${limit}. Shrink it.`,
      )
    }
  }
  return attachments
}
