import type { Field, Question } from '@beckon/contract'
import { answerLines } from '@beckon/contract/content'
import { UsageError } from '../exit-codes.ts'
import { createKeyPair, unseal } from '../secrets/index.ts'
import type { Terminal } from '../terminal.ts'

export type SecretRequest = {
  fields: Field[]
  /** Of a reply, only the secret goes to stdout. */
  print(terminal: Terminal, question: Question): Promise<void>
}

/** `--secret`. The command waits for the answer itself, so its key never leaves memory. */
export async function requestSecret(label: string): Promise<SecretRequest> {
  if (!label.trim()) throw new UsageError('--secret is empty. Say what to enter, as in --secret "npm token".')
  const { publicKey, privateKey } = await createKeyPair()
  return {
    fields: [{ kind: 'secret', label, required: true, publicKey }],
    async print(terminal, question) {
      const value = await unseal(question, 0, privateKey).catch(({ message }: Error) => {
        throw new Error(`The secret could not be opened: ${message}. Ask for it again.`)
      })
      terminal.remark(`${question.answer?.by} replied.`)
      for (const line of question.answer ? answerLines(question, question.answer) : []) terminal.remark(line)
      terminal.printExactly(new TextDecoder().decode(value).replace(/\n$/, ''))
    },
  }
}
