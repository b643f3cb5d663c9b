import type { FieldKind } from './kind.ts'

export const sealing = { alg: 'ECDH-ES', enc: 'A256GCM' } as const

/** Goes in the protected header, so that a sealed value opens as the answer to no other field or question. */
export const bindingOf = (questionId: string, index: number): string => `${questionId}/${index}`

/** A compact JWE as `sealing` makes it: a header, no wrapped key, a nonce, the ciphertext and a tag. */
const sealed = /^eyJ[\w-]+\.\.[\w-]{16}\.[\w-]+\.[\w-]{22}$/

export const secret: FieldKind = {
  options: () => [],
  problem: (_field, { text }) => (sealed.test(text) ? undefined : 'not_sealed'),
}
