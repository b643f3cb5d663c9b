import type { Code } from '@beckon/markdown/tree'
import { Code as CodeIcon } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { useApp, useStrings } from '../../../app/index.ts'
import { IconButton } from '../../../ui/index.ts'
import { CodeBlock, CodeFrame, Scroller } from '../code-block.tsx'
import { useSeen } from '../in-steps.ts'
import { strings } from '../strings.ts'
import type { DrawnDiagram } from './draw-diagram.ts'

/** Diagrams are drawn one at a time, so a huge one would hold up the rest. */
const longestSource = 8_000
/** A wide diagram shrinks to fit until its words would be too small to read. Then it scrolls. */
const smallestScale = 0.65

/** Shows the diagram's source until it is drawn, or if it cannot be. */
export function Diagram({ code, eager }: { code: Code; eager: boolean }): VNode {
  const t = useStrings(strings)
  const dark = useApp().theme.value === 'dark'
  const element = useRef<HTMLDivElement>(null)
  const seen = useSeen(element, eager)
  const [drawn, setDrawn] = useState<DrawnDiagram | 'broken'>()
  const [showsSource, setShowsSource] = useState(false)

  useEffect(() => {
    if (!seen) return
    if (code.text.length > longestSource) return setDrawn('broken')
    let wanted = true
    import('./draw-diagram.ts')
      .then(({ drawDiagram }) => drawDiagram(code.text, dark))
      .catch(() => 'broken' as const)
      .then((outcome) => wanted && setDrawn(outcome))
    return () => {
      wanted = false
    }
  }, [seen, code, dark])

  if (typeof drawn !== 'object') {
    return (
      <div ref={element}>
        <CodeBlock code={{ ...code, caption: drawn ? t.notDrawn : t.diagram }} eager={false} wrap={false} />
      </div>
    )
  }
  const toggle = (
    <IconButton
      icon={CodeIcon}
      label={t.diagramSource}
      aria-pressed={showsSource}
      onClick={() => setShowsSource(!showsSource)}
    />
  )
  return (
    <CodeFrame caption={t.diagram} source={code.text} actions={toggle}>
      <Scroller>
        {showsSource ? (
          <pre>{code.text}</pre>
        ) : (
          <img
            class="diagram"
            src={drawn.url}
            width={drawn.width}
            height={drawn.height}
            alt={`${t.diagram}: ${code.text}`}
            style={{ minWidth: `${drawn.width * smallestScale}px` }}
          />
        )}
      </Scroller>
    </CodeFrame>
  )
}
