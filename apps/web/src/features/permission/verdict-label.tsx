import { verdictOf } from '@beckon/contract/permission'
import type { VNode } from 'preact'
import { useStrings } from '../../app/index.ts'
import { strings } from './strings.ts'

/** The option that was chosen for a permission, in the reader's language if it is one of ours. */
export function VerdictLabel({ label }: { label: string }): VNode {
  const { verdicts } = useStrings(strings)
  const verdict = verdictOf({ label })
  return <>{verdict ? verdicts[verdict] : label}</>
}
