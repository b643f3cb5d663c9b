import { useStrings } from '../../../../app/index.ts'
import { strings } from '../strings.ts'
import { ChoiceControl } from './choice.tsx'
import type { Control } from './kind.ts'

export const BooleanControl: Control = (props) => {
  const t = useStrings(strings)
  return <ChoiceControl {...props} field={{ ...props.field, options: [{ label: t.yes }, { label: t.no }] }} />
}
