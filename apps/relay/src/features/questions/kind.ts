import type { NewQuestion, Question } from '@beckon/contract'
import { RelayError } from '../../platform/errors.ts'
import type { QuestionRow } from './store.ts'

/** Any kind but `question` stays with its owner: it has no recipient, cover, hand-over or answer link. */
export function storedKind({ kind, fromClient, permission, options, multiple }: NewQuestion): QuestionRow['kind'] {
  if (permission && kind !== 'permission') {
    throw new RelayError(
      'invalid_request',
      'permission: it belongs to a question whose kind is "permission". Set that.',
    )
  }
  if (permission && (options.length < 2 || multiple)) {
    const rule = 'a permission takes one choice, where option 0 allows and option 1 denies'
    throw new RelayError('invalid_request', `options: ${rule}. Give both, without multiple.`)
  }
  return kind === 'question' && fromClient ? 'prompt' : kind
}

export function viewKind({ kind }: Pick<QuestionRow, 'kind'>): Pick<Question, 'kind' | 'fromClient'> {
  return { kind: kind === 'prompt' ? 'question' : kind, fromClient: kind !== 'question' }
}
