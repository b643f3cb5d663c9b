// A question has one kind: `question`, a client's own `prompt`, or `permission`. Only the API spells it as two fields.
import type { NewQuestion, Question } from '@beckon/contract'
import { RelayError } from '../../platform/errors.ts'
import type { QuestionRow } from './store.ts'

export type Asked = Omit<NewQuestion, 'kind' | 'fromClient'> & Pick<QuestionRow, 'kind'>

/** Any kind but `question` stays with its owner: it has no recipient, cover, hand-over or answer link. */
export function withStoredKind({ kind, fromClient, ...rest }: NewQuestion): Asked {
  const { permission, options, multiple } = rest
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
  return { ...rest, kind: kind === 'question' && fromClient ? 'prompt' : kind }
}

export function viewKind({ kind }: Pick<QuestionRow, 'kind'>): Pick<Question, 'kind' | 'fromClient'> {
  return { kind: kind === 'prompt' ? 'question' : kind, fromClient: kind !== 'question' }
}
