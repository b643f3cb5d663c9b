import type { Code, Formula } from '@beckon/markdown/tree'
import type { VNode } from 'preact'
import { CodeBlock } from './code-block.tsx'
import { Diagram } from './diagram/diagram.tsx'
import { FormulaView } from './formula.tsx'

export type LeafProps = { tree: Code | Formula; eager: boolean; wrap: boolean }

/** What a plain question has no need of, and so loads on demand. */
export function RichLeaf({ tree, eager, wrap }: LeafProps): VNode {
  if (tree.tag === 'math') return <FormulaView formula={tree} />
  return tree.language === 'mermaid' ? (
    <Diagram code={tree} eager={eager} />
  ) : (
    <CodeBlock code={tree} eager={eager} wrap={wrap} />
  )
}
