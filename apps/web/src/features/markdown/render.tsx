import { type Branch, directionOf, type Formula, isBranch, type Lines, type Tree, textOf } from '@beckon/markdown/tree'
import { Image } from 'lucide'
import { type ComponentChild, type ComponentChildren, type ComponentType, h, type VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { useStrings } from '../../app/index.ts'
import { Icon } from '../../ui/index.ts'
import { CodeBlock, Scroller } from './code-block.tsx'
import { Diagram } from './diagram/diagram.tsx'
import { strings } from './strings.ts'

export type BlockProps = { lines: Lines; children: ComponentChildren }

type Rendering = {
  t: (typeof strings)['en']
  /** Whether to highlight and draw at once, or only what is scrolled to. */
  eager: boolean
  hideNothing: boolean
  Block?: ComponentType<BlockProps>
}

export function renderTrees(trees: Tree[], rendering: Rendering): ComponentChild[] {
  return trees.map((tree) => {
    const drawn = render(tree, rendering)
    // An item must stay a child of its list, so its block goes inside it.
    return typeof tree === 'string' || tree.tag === 'li' ? drawn : asBlock(tree, drawn, rendering)
  })
}

function asBlock({ lines }: { lines?: Lines }, drawn: ComponentChildren, { Block }: Rendering): ComponentChildren {
  return Block && lines ? <Block lines={lines}>{drawn}</Block> : drawn
}

function render(tree: Tree, rendering: Rendering): ComponentChild {
  if (typeof tree === 'string') return tree
  const { t, eager, hideNothing } = rendering
  if (tree.tag === 'task')
    return <input type="checkbox" disabled checked={tree.done} aria-label={tree.done ? t.done : t.notDone} />
  if (isBranch(tree)) return renderBranch(tree, rendering)
  if (tree.tag === 'math') return <FormulaView formula={tree} />
  if (tree.language === 'mermaid') return <Diagram code={tree} eager={eager} />
  return <CodeBlock code={tree} eager={eager} wrap={hideNothing} />
}

function renderBranch(branch: Branch & { lines?: Lines }, rendering: Rendering): ComponentChild {
  const children = renderTrees(branch.children, rendering)
  switch (branch.tag) {
    case 'plain':
      return <p class="plain">{children}</p>
    case 'heading':
      // Agents start at any level and skip levels. In the screen's outline, all of theirs rank just below its own.
      return (
        <h2 data-level={branch.level} dir={directionOf(branch)}>
          {children}
        </h2>
      )
    case 'table':
      return (
        <Scroller class="markdown-table">
          <table dir={directionOf(branch)}>
            <tbody>{children}</tbody>
          </table>
        </Scroller>
      )
    case 'link':
    case 'image':
      return (
        <a
          href={branch.href}
          title={[branch.href, branch.title].join('\n').trim()}
          target="_blank"
          rel="noopener noreferrer"
        >
          {branch.tag === 'image' && (
            <>
              <Icon icon={Image} size={16} />
              <span class="visually-hidden">{rendering.t.image}</span>
            </>
          )}
          {children}
        </a>
      )
    case 'th':
    case 'td':
      return renderCell(branch, children)
    case 'blockquote':
      return (
        <blockquote data-alert={branch.alert} dir={directionOf(branch)}>
          {branch.alert && <strong>{rendering.t.alerts[branch.alert]}</strong>}
          {children}
        </blockquote>
      )
    case 'details':
      return rendering.hideNothing ? children : <details open={branch.open}>{children}</details>
    case 'summary':
      return h(
        rendering.hideNothing ? 'p' : 'summary',
        { dir: 'auto' },
        textOf(branch) ? children : rendering.t.details,
      )
    case 'p':
    case 'ul':
    case 'ol':
      return h(branch.tag, { start: branch.start, dir: directionOf(branch) }, children)
    case 'li':
      return <li dir={directionOf(branch)}>{asBlock(branch, children, rendering)}</li>
    default:
      return h(branch.tag, null, children)
  }
}

/** An empty cell heads nothing, and a short one, such as "310 ms", stays on one line. */
function renderCell(cell: Branch, children: ComponentChild[]): ComponentChild {
  const { length } = textOf(cell)
  const look = `${cell.align ?? ''} ${length <= 16 ? 'short' : ''}`
  return h(length > 0 ? cell.tag : 'td', { class: look, dir: directionOf(cell) }, children)
}

/** Shows the formula's source until it is typeset, or if it cannot be. */
function FormulaView({ formula }: { formula: Formula }): VNode {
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
