import './votes.css'
import type { Question } from '@beckon/contract'
import { Check, Undo2 } from 'lucide'
import type { VNode } from 'preact'
import { defineStrings, useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, Icon, RelativeTime } from '../../ui/index.ts'

const strings = defineStrings({
  en: {
    count: (cast: number, needed: number): string => `${cast} of ${needed} ${needed === 1 ? 'approval' : 'approvals'}`,
    rule: (option: string): string =>
      `“${option}” casts your vote. Any other answer, even a comment alone, closes this unapproved.`,
    voted: 'Your vote is counted. The agent waits for the others.',
    excluded: (owner: string): string => `${owner} asked this, and cannot answer it.`,
    youAreExcluded: 'This was asked with your token, so others must decide it.',
    takeBack: 'Take back my vote',
  },
  'zh-CN': {
    count: (cast, needed) => `已有 ${cast} 人批准，共需 ${needed} 人`,
    rule: (option) => `选择“${option}”即投票批准。其他任何回答（包括只写评论）都会以未批准结束此问题。`,
    voted: '你的投票已计入。智能体正在等待其他人。',
    excluded: (owner) => `此问题由 ${owner} 提出，其本人不能回答。`,
    youAreExcluded: '此问题是用你的令牌提出的，须由其他人决定。',
    takeBack: '撤回我的投票',
  },
})

/** Who may decide a restricted question, and who has approved it so far. */
export function Votes({
  question,
  onChange,
}: {
  question: Question
  onChange(question: Question): void
}): VNode | null {
  const t = useStrings(strings)
  const { api, session } = useApp()
  const { id, approvals, excludeOwner, votes, owner, options } = question
  const me = session.me.value?.name
  const takeBack = useAction(async () => onChange(await api.call('DELETE /questions/:id/vote', { params: { id } })))
  const open = question.state === 'open'
  const voted = votes.some(({ by }) => by === me)
  if (!open && !approvals) return null

  function advice(): string {
    if (excludeOwner && owner === me) return t.youAreExcluded
    if (voted) return t.voted
    return [approvals && t.rule(options[0]?.label ?? ''), excludeOwner && t.excluded(owner)].filter(Boolean).join(' ')
  }

  return (
    <section class="card votes">
      {approvals && <h2 aria-live="polite">{t.count(votes.length, approvals)}</h2>}
      {votes.map(({ by, at, text }) => (
        <div key={by} class="vote">
          <Icon icon={Check} size={16} />
          <p>
            <bdi>{by}</bdi>{' '}
            <span class="muted small">
              <RelativeTime at={at} />
            </span>
          </p>
          {text && <p dir="auto">{text}</p>}
        </div>
      ))}
      {open && <p class="muted small">{advice()}</p>}
      {open && voted && (
        <Button icon={Undo2} busy={takeBack.busy} decides onClick={takeBack.run}>
          {t.takeBack}
        </Button>
      )}
    </section>
  )
}
