import type { Formula } from '@beckon/markdown/tree'
import type { VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { useStrings } from '../../app/index.ts'
import { strings } from './strings.ts'

/** Shows the formula's source until it is typeset, or if it cannot be. */
export function FormulaView({ formula }: { formula: Formula }): VNode {
  const t = useStrings(strings)
  const target = useRef<HTMLSpanElement>(null)
  const [state, setState] = useState<'source' | 'typeset' | 'broken'>('source')
  useEffect(() => {
    import('./typeset.ts')
      .then(({ typeset }) => target.current && typeset(target.current, formula.tex, formula.display))
      .then(
        () => setState('typeset'),
        () => setState('broken'),
      )
  }, [formula])
  return (
    <span class={formula.display ? 'formula display' : 'formula'} tabIndex={formula.display ? 0 : undefined}>
      <span ref={target} hidden={state !== 'typeset'} />
      {state !== 'typeset' && <code title={state === 'broken' ? t.notTypeset : undefined}>{formula.source}</code>}
    </span>
  )
}
