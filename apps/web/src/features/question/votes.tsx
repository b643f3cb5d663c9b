import './votes.css'
import type { Question } from '@beckon/contract'
import { Check, Undo2, X } from 'lucide'
import type { VNode } from 'preact'
import { defineStrings, useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, Icon, RelativeTime } from '../../ui/index.ts'

const strings = defineStrings({
  en: {
    count: (cast: number, needed: number): string => `${cast} of ${needed} ${needed === 1 ? 'approval' : 'approvals'}`,
    rule: (option: string): string =>
      `“${option}” casts your vote. Any other answer, even a comment alone, closes this as not approved.`,
    voted: 'Your vote is counted. The agent waits for the others.',
    excluded: (owner: string): string => `${owner} asked this, and cannot answer it.`,
    youAreExcluded: 'This was asked with your token, so others must decide it.',
    takeBack: 'Take back my vote',
    withdraw: 'Withdraw',
    withdrawal: {
      title: 'Withdraw this question?',
      body: 'It ends for everyone, and whatever waits for it is not approved.',
    },
  },
  'zh-CN': {
    count: (cast, needed) => `已有 ${cast} 人批准，共需 ${needed} 人`,
    rule: (option) => `选择“${option}”即投票批准。其他任何回答（包括只写评论）都会以未批准结束此问题。`,
    voted: '你的投票已计入。智能体正在等待其他人。',
    excluded: (owner) => `此问题由 ${owner} 提出，其本人不能回答。`,
    youAreExcluded: '此问题是用你的令牌提出的，须由其他人决定。',
    takeBack: '撤回我的投票',
    withdraw: '撤回问题',
    withdrawal: { title: '撤回这个问题？', body: '这会为所有人结束此问题，等待它的操作不会获得批准。' },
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
  const { api, session, confirm } = useApp()
  const { id, approvals, excludeOwner, votes, owner, ownerId, options } = question
  const me = session.me.value?.id
  const takeBack = useAction(async () => onChange(await api.call('DELETE /questions/:id/vote', { params: { id } })))
  const withdraw = useAction(async () => {
    if (await confirm({ ...t.withdrawal, action: t.withdraw, danger: true }))
      onChange(await api.call('POST /questions/:id/withdraw', { params: { id } }))
  })
  const open = question.state === 'open'
  const voted = votes.some(({ byId }) => byId === me)
  if (!open && !approvals) return null

  function advice(): string {
    if (excludeOwner && ownerId === me) return t.youAreExcluded
    if (voted) return t.voted
    return [approvals && t.rule(options[0]?.label ?? ''), excludeOwner && t.excluded(owner)].filter(Boolean).join(' ')
  }

  return (
    <section class="card votes">
      {approvals && <h2 aria-live="polite">{t.count(votes.length, approvals)}</h2>}
      {votes.map(({ by, byId, at, text }) => (
        <div key={byId} class="vote">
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
      {open && (voted || ownerId === me) && (
        <div class="cluster">
          {voted && (
            <Button icon={Undo2} busy={takeBack.busy} decides onClick={takeBack.run}>
              {t.takeBack}
            </Button>
          )}
          {ownerId === me && (
            <Button icon={X} busy={withdraw.busy} decides onClick={withdraw.run}>
              {t.withdraw}
            </Button>
          )}
        </div>
      )}
    </section>
  )
}
