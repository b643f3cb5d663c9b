import { choice } from './choice.ts'
import type { FieldKind } from './kind.ts'

/** A choice, and not a switch, since a switch that nobody touched would still say something. */
export const boolean: FieldKind = { options: () => [{ label: 'Yes' }, { label: 'No' }], problem: choice.problem }
