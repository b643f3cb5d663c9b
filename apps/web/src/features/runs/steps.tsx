import './steps.css'
import type { Question, Run, Step } from '@beckon/contract'
import { ChevronRight, CircleX, MessagesSquare } from 'lucide'
import type { DetailsHTMLAttributes, VNode } from 'preact'
import { defineStrings, useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, Icon, Notice, RelativeTime } from '../../ui/index.ts'
import { Markdown } from '../markdown/index.ts'
import { PromptLine } from '../permission/index.ts'
import { StateBadge } from '../summaries/index.ts'
import { type Action, fold, type Line, tally } from './folding.ts'

const many = (count: number, noun: string): string => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`

const strings = defineStrings({
  en: {
    steps: 'Steps',
    did: {
      edited: (count: number): string => `edited ${many(count, 'file')}`,
      ran: (count: number): string => `ran ${many(count, 'command')}`,
      read: (count: number): string => `read ${many(count, 'file')}`,
      searched: (count: number): string => (count === 1 ? 'searched once' : `searched ${count} times`),
      used: (count: number): string => `used ${many(count, 'tool')}`,
      asked: (count: number): string => `asked ${count === 1 ? 'once' : `${count} times`}`,
    },
    allowed: 'Allowed',
    comma: ', ',
    failed: 'Failed',
    noOutput: 'No output was sent.',
    prompt: 'Prompt',
    leftOut: ({ steps, failed, messages }: NonNullable<Step['leftOut']>): string =>
      `Left out: ${[steps && many(steps, 'step') + (failed ? ` (${failed} failed)` : ''), messages && many(messages, 'message')].filter(Boolean).join(' and ') || 'a failure'}`,
    offer: 'See what your agents say, and why a step failed',
    offerText:
      'They would also send this relay their words between steps, and the last lines of a failed step’s output. Keys are masked, and it is kept for a day.',
    accept: 'Turn on',
    decline: 'Keep it off',
  },
  'zh-CN': {
    steps: '步骤',
    did: {
      edited: (count) => `编辑 ${count} 个文件`,
      ran: (count) => `运行 ${count} 条命令`,
      read: (count) => `读取 ${count} 个文件`,
      searched: (count) => `搜索 ${count} 次`,
      used: (count) => `使用 ${count} 次工具`,
      asked: (count) => `请求权限 ${count} 次`,
    },
    allowed: '已允许',
    comma: '，',
    failed: '失败',
    noOutput: '没有发来输出。',
    prompt: '提示词',
    leftOut: ({ steps, failed, messages }) =>
      `已省略${[steps && ` ${steps} 个步骤${failed ? `（${failed} 个失败）` : ''}`, messages && ` ${messages} 条消息`].filter(Boolean).join('和') || '一次失败'}`,
    offer: '查看智能体说了什么，以及步骤为何失败',
    offerText: '智能体还会向此中继发送它在步骤之间说的话，以及失败步骤输出的最后几行。密钥会被遮盖，内容保留一天。',
    accept: '开启',
    decline: '保持关闭',
  },
})

/** A step's `place` counts from the run's start, so that a fold stays open while older steps are left out. */
export type PlacedStep = Line & { place: number | string }

export const asStep = (prompt: Question): PlacedStep => ({ text: '', at: prompt.createdAt, place: prompt.id, prompt })

export function placed(steps: Step[]): PlacedStep[] {
  let place = 0
  return steps.map((step) => {
    place += step.leftOut ? step.leftOut.steps + step.leftOut.messages : 1
    return { ...step, place }
  })
}

/** The places of the steps that the reader has unfolded. A fold is drawn anew as entries come and go around it. */
export type Unfolded = Set<PlacedStep['place']>

function keptOpen(steps: PlacedStep[], unfolded: Unfolded): DetailsHTMLAttributes<HTMLDetailsElement> {
  return {
    open: steps.some(({ place }) => unfolded.has(place)),
    onToggle({ currentTarget }) {
      for (const { place } of steps) unfolded[currentTarget.open ? 'add' : 'delete'](place)
    },
  }
}

type StepsProps = { steps: PlacedStep[]; unfolded: Unfolded }

/** With `isAtWork`, the last of them is what the agent is doing now. */
export function Steps({ steps, unfolded, isAtWork }: StepsProps & { isAtWork?: boolean }): VNode[] {
  return fold(steps).map((part, index, parts) =>
    Array.isArray(part) ? (
      <Tools
        key={part[0]?.place}
        steps={part}
        unfolded={unfolded}
        showsLatest={isAtWork && index === parts.length - 1}
      />
    ) : (
      <Single key={part.place} step={part} unfolded={unfolded} />
    ),
  )
}

function Tools({ steps, unfolded, showsLatest }: StepsProps & { showsLatest?: boolean }): VNode {
  const t = useStrings(strings)
  const lines = (
    <ol class="step-lines" aria-label={t.steps}>
      {steps.map(({ text, at, place, prompt }) =>
        prompt ? (
          <li key={place}>
            <a class="truncate" href={`/q/${prompt.id}`}>
              <PromptLine question={prompt} />
            </a>
            {prompt.answer ? <span>{t.allowed}</span> : <StateBadge question={prompt} />}
          </li>
        ) : (
          <li key={place}>
            <code dir="auto">{text}</code>
            <RelativeTime at={at} brief />
          </li>
        ),
      )}
    </ol>
  )
  if (steps.length === 1) return lines
  const summary = tally(steps)
    .map(([action, count]: [Action, number]) => t.did[action](count))
    .join(t.comma)
  return (
    <details class="step-fold" {...keptOpen(steps, unfolded)}>
      <summary>
        <Icon icon={ChevronRight} size={14} class="step-chevron" />
        <span>
          {summary.replace(/^./, (first) => first.toUpperCase())}
          {showsLatest && (
            <code class="step-latest truncate" dir="auto">
              {steps.findLast(({ prompt }) => !prompt)?.text}
            </code>
          )}
        </span>
      </summary>
      {lines}
    </details>
  )
}

function Single({ step, unfolded }: { step: PlacedStep; unfolded: Unfolded }): VNode {
  const t = useStrings(strings)
  const { kind, text, at, output, leftOut } = step
  if (leftOut) return <p class="step-gap">{t.leftOut(leftOut)}</p>
  if (kind === 'words') {
    return (
      <div class="step-words">
        <Markdown text={text} />
      </div>
    )
  }
  if (kind === 'prompt') {
    return (
      <article class="thread-entry from-person">
        <header>
          {t.prompt}
          <RelativeTime at={at} />
        </header>
        <p dir="auto">{text}</p>
      </article>
    )
  }
  return (
    <details class="step-fold step-failed" {...keptOpen([step], unfolded)}>
      <summary>
        <Icon icon={ChevronRight} size={14} class="step-chevron" />
        <code dir="auto">{text}</code>
        <strong>
          <Icon icon={CircleX} size={14} /> {t.failed}
        </strong>
      </summary>
      {output ? <pre>{output}</pre> : <p>{t.noOutput}</p>}
    </details>
  )
}

/** For a user who was promised that hooks send no output, until they choose on any device. */
export function WordsOffer({ run }: { run: Run }): VNode | null {
  const t = useStrings(strings)
  const { session } = useApp()
  const choose = useAction((sendsWords: boolean) => session.saveSettings({ sendsWords }))
  if (run.since === null || session.settings.value?.sendsWordsOffered !== false) return null
  const actions = (
    <>
      <Button decides disabled={choose.busy} onClick={() => choose.run(true)}>
        {t.accept}
      </Button>
      <Button disabled={choose.busy} onClick={() => choose.run(false)}>
        {t.decline}
      </Button>
    </>
  )
  return (
    <Notice icon={MessagesSquare} title={t.offer} actions={actions}>
      {t.offerText}
    </Notice>
  )
}
