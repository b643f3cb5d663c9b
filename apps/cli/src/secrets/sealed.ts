import type { PublicKey, Question } from '@beckon/contract'
import { bindingOf, sealing } from '@beckon/contract/field-kinds/secret'
import { compactDecrypt, exportJWK, generateKeyPair, type JWK } from 'jose'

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
