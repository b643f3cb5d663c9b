import { randomUUID } from 'node:crypto'
import { existsSync, rmSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { PublicKey, Question } from '@beckon/contract'
import { bindingOf, sealing } from '@beckon/contract/form'
import { limits } from '@beckon/contract/limits'
import type { Vault } from '@beckon/tools'
import { compactDecrypt, exportJWK, generateKeyPair, type JWK } from 'jose'
import { beckonDirectory, type Environment } from './connection/index.ts'
import { removeOlder, writePrivately } from './private-files.ts'

export async function createKeyPair(): Promise<{ publicKey: PublicKey; privateKey: JWK }> {
  const pair = await generateKeyPair(sealing.alg, { crv: 'P-256', extractable: true })
  const privateKey = await exportJWK(pair.privateKey)
  const { x = '', y = '' } = privateKey
  return { publicKey: { kty: 'EC', crv: 'P-256', x, y }, privateKey }
}

/** The value that was entered in a question's field. */
export async function unseal({ id, answer }: Question, index: number, privateKey: JWK): Promise<Uint8Array> {
  const sealed = answer?.values?.[index]?.text
  if (!sealed) throw new Error('the relay has erased it')
  const allowed = { keyManagementAlgorithms: [sealing.alg], contentEncryptionAlgorithms: [sealing.enc] }
  const opened = await compactDecrypt(sealed, privateKey, allowed).catch(() => undefined)
  if (opened?.protectedHeader.field !== bindingOf(id, index)) throw new Error('it was not sealed for this question')
  return opened.plaintext
}

const secretMs = 24 * 3600 * 1000
/** A later shim may resume the question for as long as it can live. */
const keyMs = limits.questionLifeMaxSeconds * 1000

type ShimVault = Vault & {
  /** For a run that may end before its shim does. What is saved through this is removed when `ended` settles. */
  until(ended: () => Promise<unknown>): Vault
  /** Removes all the secrets that this shim saved. */
  close(): void
}

export function openVault(environment: Environment): ShimVault {
  const keys = join(beckonDirectory(environment), 'keys')
  const secrets = join(beckonDirectory(environment), 'secrets')
  /** The file of each secret, by its question and field. */
  const saved = new Map<string, string>()
  const keysUsed = new Map<string, string>()
  const fileOf = (id: string): string => `${id.replace(/[^\w-]/g, '_')}.json`

  // A shim that was killed removed nothing.
  const sweep = (): Promise<unknown> => Promise.allSettled([removeOlder(keys, keyMs), removeOlder(secrets, secretMs)])
  void sweep()
  const sweeping = setInterval(sweep, 10 * 60_000).unref()

  const vault: Vault = {
    async createKey() {
      const { publicKey, privateKey } = await createKeyPair()
      await writePrivately(keys, fileOf(publicKey.x), JSON.stringify(privateKey))
      return publicKey
    },
    async save(question, index) {
      const name = `${question.id} ${index}`
      const earlier = saved.get(name)
      if (earlier && existsSync(earlier)) return earlier
      if (question.answer?.receivedAt) throw new Error('it was handed over once already, and has been removed since')
      const keyFile = join(keys, fileOf(question.fields[index]?.publicKey?.x ?? ''))
      if (!existsSync(keyFile)) throw new Error('it was sealed for another machine, or its key is gone')
      const value = await unseal(question, index, JSON.parse(await readFile(keyFile, 'utf8')))
      const path = await writePrivately(secrets, randomUUID(), value)
      saved.set(name, path)
      keysUsed.set(question.id, keyFile)
      return path
    },
    forget(questionId) {
      const keyFile = keysUsed.get(questionId)
      if (keyFile) remove(keyFile)
    },
  }

  return {
    ...vault,
    until: (ended) => ({
      ...vault,
      async save(question, index) {
        const path = await vault.save(question, index)
        const discard = (): void => remove(path)
        ended().then(discard, discard)
        return path
      },
    }),
    close() {
      clearInterval(sweeping)
      for (const path of saved.values()) remove(path)
    },
  }
}

/** At once, since the process may be about to end. */
function remove(path: string): void {
  try {
    rmSync(path, { force: true })
  } catch {
    // Windows refuses while a program has the file open. A later sweep takes it.
  }
}
