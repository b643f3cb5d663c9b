import './code-block.css'
import type { Code } from '@beckon/markdown/tree'
import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useMemo, useRef, useState } from 'preact/hooks'
import { useStrings } from '../../app/index.ts'
import { CopyButton } from '../../ui/index.ts'
import { useGradual, useSeen } from './in-steps.ts'
import { pageWeight, splitText } from './pages.ts'
import { strings } from './strings.ts'

/** Grammars backtrack within a line, so minified code would hold the page for seconds. */
const longLine = /^.{1000}/m
const shell = /^(?:(?:ba|z|fi)?sh|shell|console|powershell|pwsh|cmd|bat)$/
const plain = /^(?:|text|txt|plain|plaintext|mermaid)$/

export function CodeBlock({ code, eager, wrap }: { code: Code; eager: boolean; wrap: boolean }): VNode {
  const { text, language } = code
  const diff = isDiff(language, text)
  const pieces = useMemo(() => splitText(text, pageWeight), [text])
  const shown = useGradual(pieces)
  const wraps = wrap || diff || pieces.length > 1 || shell.test(language) || !text.includes('\n')
  const content = (
    <pre class={wraps ? 'wraps' : undefined} aria-busy={shown.length < pieces.length}>
      {shown.map((piece, index) => (
        <Piece key={index} text={piece} language={diff ? 'diff' : language} eager={eager} first={index === 0} />
      ))}
    </pre>
  )
  return (
    <CodeFrame caption={code.caption} source={text}>
      {wraps ? content : <Scroller>{content}</Scroller>}
    </CodeFrame>
  )
}

type FrameProps = { caption: string; source: string; actions?: ComponentChildren; children: ComponentChildren }

export function CodeFrame({ caption, source, actions, children }: FrameProps): VNode {
  return (
    <div class={caption ? 'code-frame' : 'code-frame bare'}>
      <div class="code-frame-bar">
        <span>{caption}</span>
        {actions}
        <CopyButton text={source} label={useStrings(strings).copyCode} />
      </div>
      {children}
    </div>
  )
}

type PieceProps = { text: string; language: string; eager: boolean; first: boolean }

function Piece({ text, language, eager, first }: PieceProps): VNode {
  const element = useRef<HTMLElement>(null)
  const seen = useSeen(element, eager && first)
  const [coloured, setColoured] = useState<{ text: string; html: string | null }>()
  useEffect(() => {
    if (!seen || language === 'diff' || plain.test(language) || longLine.test(text)) return
    import('./highlight.ts').then(
      ({ highlight }) => setColoured({ text, html: highlight(text, language) }),
      () => setColoured({ text, html: null }),
    )
  }, [seen, text, language])

  const content = useMemo(() => {
    if (seen && language === 'diff') {
      return diffLines(text).map((line, index) => (
        <span key={index} class={`diff-line ${line.kind}`}>
          {line.text}
        </span>
      ))
    }
    if (coloured?.text !== text || !coloured.html) return text
    // highlight.js escapes the code and adds only spans.
    return <span dangerouslySetInnerHTML={{ __html: coloured.html }} />
  }, [seen, text, language, coloured])

  return (
    <code ref={element} class={first ? undefined : 'later'}>
      {content}
    </code>
  )
}

type DiffLine = { kind: 'added' | 'removed' | 'heading' | 'context'; text: string }

export function isDiff(language: string, text: string): boolean {
  return (
    language === 'diff' || language === 'patch' || (!language && /^(?:diff --git |@@ -\d|--- .*\n\+\+\+ )/.test(text))
  )
}

/** Each line keeps its sign and its line break, so the lines join to the text again. */
export function diffLines(text: string): DiffLine[] {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? []
  // Alone, "--- x" is a removed SQL comment. It names a file only as one of a pair.
  const namesFiles = (index: number): boolean =>
    !!lines[index]?.startsWith('--- ') && !!lines[index + 1]?.startsWith('+++ ')
  return lines.map((line, index) => {
    if (/^(?:@@|diff |index )/.test(line) || namesFiles(index) || namesFiles(index - 1))
      return { kind: 'heading', text: line }
    return { kind: line[0] === '+' ? 'added' : line[0] === '-' ? 'removed' : 'context', text: line }
  })
}

/** A box in which wide content scrolls sideways, so that the page does not. */
export function Scroller({ class: extra = '', children }: { class?: string; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard can only scroll what it can focus
    <div class={`markdown-scroller ${extra}`} tabIndex={0}>
      {children}
    </div>
  )
}
