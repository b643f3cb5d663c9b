import { describeCause } from '@beckon/client'
import type { Field, PublicKey, Question } from '@beckon/contract'
import { secretLost, secretSaved } from './form-text.ts'
import { ArgumentError } from './loose-values.ts'

/** The keys and secrets on the agent's machine. The tools never hold a secret's value. */
export type Vault = {
  /** Makes a key pair, and keeps its private half. */
  createKey(): Promise<PublicKey>
  /** Opens the value of a field into a file, and gives the path. If it cannot, its error says why. */
  save(question: Question, index: number): Promise<string>
  /** The question's answer has reached the agent, so its key is no longer needed. */
  forget(questionId: string): void
}

const isSecret = ({ kind }: Field): boolean => kind === 'secret'

export async function withPublicKey(
  vault: Vault | undefined,
  fields: Field[] | undefined,
): Promise<Field[] | undefined> {
  if (!fields?.some(isSecret)) return fields
  if (!vault) {
    throw new ArgumentError(
      "A secret cannot be asked for through /mcp, since it is sealed for the agent's machine and nothing of Beckon's runs there. Do not ask for it as text. Ask the user to put it in a file, or to connect this client with `beckon setup`.",
    )
  }
  const publicKey = await vault.createKey()
  return fields.map((field) => (isSecret(field) ? { ...field, publicKey } : field))
}

/** Saves the secrets of an answer, and says where each is. Empty if it has none. */
export async function receiveSecrets(vault: Vault | undefined, question: Question): Promise<string> {
  const lines: string[] = []
  for (const [index, field] of (question.fields ?? []).entries()) {
    if (!question.answer?.values?.[index]?.sealed) continue
    try {
      if (!vault) throw new Error('it was sealed for another machine')
      lines.push(secretSaved(field, await vault.save(question, index)))
    } catch (error) {
      lines.push(secretLost(field, describeCause(error)))
    }
  }
  return lines.join('\n')
}
