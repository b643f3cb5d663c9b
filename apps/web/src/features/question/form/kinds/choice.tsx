import { useStrings } from '../../../../app/index.ts'
import { TextArea } from '../../../../ui/index.ts'
import { Options } from '../../options.tsx'
import { strings } from '../strings.ts'
import type { Control } from './kind.ts'

export const ChoiceControl: Control = ({ field, name, value, hasKeys, onChange }) => {
  const t = useStrings(strings)
  const { options = [], multiple = false, severalOnRequest } = field
  return (
    <>
      <Options
        question={{ id: name, options, multiple, severalOnRequest }}
        choices={value.choices ?? []}
        hasKeys={hasKeys}
        onChange={(choices) => onChange({ choices })}
      />
      {!field.optionsOnly && (
        <TextArea
          label={t.besideLabel(field.label)}
          hideLabel
          rows={1}
          dir="auto"
          placeholder={t.beside}
          value={value.text ?? ''}
          onValue={(text) => onChange({ text })}
        />
      )}
    </>
  )
}
