import './teams.css'
import type { StayReason } from '@beckon/contract'
import { Plane } from 'lucide'
import type { VNode } from 'preact'
import { defineStrings, useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Button, LinkButton, Notice } from '../../ui/index.ts'

const strings = defineStrings({
  en: {
    away: (cover: string): string => `You are away. Your questions go to ${cover}.`,
    except: (cover: string, count: number): string =>
      `You are away. Your questions go to ${cover}, but ${count === 1 ? '1 stays' : `${count} stay`} with you.`,
    disabled: (cover: string): string => `You are away, but ${cover} is disabled, so your questions stay with you.`,
    which: 'Which ones',
    more: (count: number): string => `and ${count} more`,
    reasons: {
      cover_disabled: (cover: string): string => `${cover} is disabled`,
      cover_stranger: (cover: string, owner: string): string => `${owner} asked it, and shares no team with ${cover}`,
      claimed: (): string => 'someone else has claimed it',
      permission: (): string => 'a client’s own prompt is for you alone',
      vote: (): string => 'only those who were asked may decide it',
    } satisfies Record<StayReason, unknown>,
    choose: 'Choose a cover',
    back: 'I am back',
  },
  'zh-CN': {
    away: (cover) => `你已离开，问题会发给 ${cover}。`,
    except: (cover, count) => `你已离开，问题会发给 ${cover}，但有 ${count} 个仍留在你这里。`,
    disabled: (cover) => `你已离开，但 ${cover} 已停用，问题仍留在你这里。`,
    which: '查看是哪些',
    more: (count) => `还有 ${count} 个`,
    reasons: {
      cover_disabled: (cover) => `${cover} 已停用`,
      cover_stranger: (cover, owner) => `提问的 ${owner} 与 ${cover} 不在同一团队`,
      claimed: () => '已被他人认领',
      permission: () => '客户端自己的提示只能由你回答',
      vote: () => '只能由被询问的人决定',
    },
    choose: '选择代班人',
    back: '我回来了',
  },
})

export function AwayNotice(): VNode | null {
  const { api } = useApp()
  const { data, set } = useResource((api) => api.call('GET /escalation'))
  const comeBack = useAction(async () => set(await api.call('PATCH /escalation', { body: { away: false } })))
  return data?.away && data.cover ? <Away key={data.cover} cover={data.cover} comeBack={comeBack} /> : null
}

/** The relay says what stays, from the same function that sends questions on. */
function Away({ cover, comeBack }: { cover: string; comeBack: { busy: boolean; run(): unknown } }): VNode | null {
  const t = useStrings(strings)
  const { data, error } = useResource((api) => api.call('GET /escalation/staying'), {
    reloadOn: ({ type }) => type === 'question',
  })
  if (!data && !error) return null
  const { coverDisabled = false, count = 0, items = [] } = data ?? {}

  const actions = (
    <>
      <Button busy={comeBack.busy} decides onClick={comeBack.run}>
        {t.back}
      </Button>
      {coverDisabled && <LinkButton href="/settings/teams">{t.choose}</LinkButton>}
    </>
  )
  return (
    <div class="away-notice">
      <Notice tone="warning" icon={Plane} actions={actions}>
        <p>{coverDisabled ? t.disabled(cover) : count > 0 ? t.except(cover, count) : t.away(cover)}</p>
        {count > 0 && (
          <details>
            <summary>{t.which}</summary>
            <ul>
              {items.map(({ id, label, owner, reason }) => (
                <li key={id}>
                  <a href={`/q/${id}`}>{label}</a> · {t.reasons[reason](cover, owner)}
                </li>
              ))}
              {count > items.length && <li>{t.more(count - items.length)}</li>}
            </ul>
          </details>
        )}
      </Notice>
    </div>
  )
}
