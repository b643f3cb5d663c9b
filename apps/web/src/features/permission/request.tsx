import type { Permission, Question } from '@beckon/contract'
import { reveal } from '@beckon/contract/reveal'
import { markdownOf, messageOf, type Part, partsOf, titleOf } from '@beckon/contract/tool-use'
import { EyeOff } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { useStrings } from '../../app/index.ts'
import { Notice, revealed } from '../../ui/index.ts'
import { Plan, useReview } from '../comments/index.ts'
import { Markdown, useGradual } from '../markdown/index.ts'
import { strings } from './strings.ts'
import { titles } from './summary.tsx'

type RequestProps = {
  question: Question
  permission: Permission
  /** The question's message, drawn as any other is. */
  children: ComponentChildren
}

const linesPerFrame = 300

/** What the agent says it wants, and then exactly what it would do. No part of the input is left out or folded away. */
export function Request({ question, permission, children }: RequestProps): VNode {
  const t = useStrings(strings)
  const { approvePlan, allowTool } = useStrings(titles)
  const { title, message } = question
  // The question is a new object each time it is read, but its request never changes.
  const { parts, repeats, hides } = useMemo(() => {
    const parts = partsOf(permission)
    return { parts, repeats: message === messageOf(parts), hides: parts.some(hidesSomething) }
  }, [message, permission.tool])
  const isPlan = parts[0]?.kind === 'plan'
  const ordered = [...parts.filter(({ kind }) => kind === 'purpose'), ...parts.filter(({ kind }) => kind !== 'purpose')]

  return (
    <>
      <h1 class="question-title">{isPlan ? approvePlan : breakable(allowTool(reveal(permission.tool)))}</h1>
      {permission.subagent && <p class="muted">{t.subagent(reveal(permission.subagent))}</p>}
      {title && title !== titleOf(permission) && <p dir="auto">{title}</p>}
      {hides && (
        <Notice tone="warning" icon={EyeOff} title={t.hidden}>
          {t.hiddenHelp}
        </Notice>
      )}
      {isPlan && repeats ? (
        <RequestedPlan question={question} />
      ) : (
        ordered.map((part, index) => <PartView key={index} part={part} />)
      )}
      {parts.length === 0 && <p class="muted">{t.noInput}</p>}
      {!repeats && (
        <section class="request-part">
          <h2>{t.message}</h2>
          {children}
        </section>
      )}
    </>
  )
}

/** An MCP tool's name, as in `mcp__github__merge`, is often too long for a line. */
const breakable = (title: string): ComponentChildren =>
  title.split('__').map((part, index) => (index > 0 ? ['__', <wbr key={index} />, part] : part))

function RequestedPlan({ question }: { question: Question }): VNode {
  return <Plan text={question.message} review={useReview(question)} hideNothing />
}

function hidesSomething(part: Part): boolean {
  const reading = part.kind === 'plan' || part.kind === 'purpose' ? 'prose' : 'exact'
  const texts = 'name' in part ? [part.name, part.text] : [part.text]
  return texts.some((text) => reveal(text, reading) !== text)
}

function PartView({ part }: { part: Part }): VNode {
  const t = useStrings(strings)
  if (part.kind === 'plan') return <Markdown text={markdownOf(part)} hideNothing />
  const { kind, text } = part
  return (
    <section class="request-part" data-part={kind}>
      <h2>{part.kind === 'field' ? <code>{revealed(part.name || '""')}</code> : t[part.kind]}</h2>
      {kind === 'purpose' ? (
        <blockquote dir="auto">{revealed(text, 'prose')}</blockquote>
      ) : kind === 'diff' || kind === 'patch' || kind === 'content' ? (
        <SignedLines text={text} />
      ) : (
        <pre class="exact">{revealed(text)}</pre>
      )}
    </section>
  )
}

const lineKinds: Record<string, string> = { '+': 'added', '-': 'removed', '*': 'heading', '@': 'heading' }

function SignedLines({ text }: { text: string }): VNode {
  const groups = useMemo(() => {
    const lines = text.split('\n')
    return Array.from({ length: Math.ceil(lines.length / linesPerFrame) }, (_, group) => (
      <code key={group}>
        {lines.slice(group * linesPerFrame, (group + 1) * linesPerFrame).map((line, index) => (
          <span key={index} class={`diff-line ${lineKinds[line.charAt(0)] ?? 'context'}`}>
            {revealed(line)}
            {'\n'}
          </span>
        ))}
      </code>
    ))
  }, [text])
  const shown = useGradual(groups)
  return (
    <pre class="exact signed" aria-busy={shown.length < groups.length}>
      {shown}
    </pre>
  )
}
