import './shell.css'
import type { ReadonlySignal } from '@preact/signals'
import { Bot, History, Inbox as InboxIcon, SearchX, Settings as SettingsIcon, TriangleAlert } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useErrorBoundary } from 'preact/hooks'
import { defineStrings, useApp, useStrings } from '../app/index.ts'
import { ChangesPage } from '../features/changes/index.ts'
import { HistoryPage } from '../features/history/index.ts'
import { Inbox, type InboxState } from '../features/inbox/index.ts'
import { QuestionPage } from '../features/question/index.ts'
import type { QuestionStore } from '../features/question-store/index.ts'
import { ReportPage } from '../features/reports/index.ts'
import { RunsPage } from '../features/runs/index.ts'
import { CodePage, SignInPage } from '../features/sign-in/index.ts'
import { ConsentPage, DevicePage } from '../features/tokens/index.ts'
import { Button, EmptyState, Icon, LinkButton, Logo, lazy, lazyPage, Overlays } from '../ui/index.ts'

const strings = defineStrings({
  en: {
    navigation: 'Main',
    inbox: 'Inbox',
    agents: 'Agents',
    history: 'History',
    settings: 'Settings',
    waiting: (count: number): string => `${count} waiting`,
    noPage: 'There is no such page',
    toInbox: 'Go to the inbox',
    offline: 'Offline. Answers wait until the relay is back.',
    crashed: 'Something went wrong on this screen',
    crashedHelp: 'Your drafts are saved.',
  },
  'zh-CN': {
    navigation: '主导航',
    inbox: '收件箱',
    agents: '智能体',
    history: '历史',
    settings: '设置',
    waiting: (count) => `${count} 项待处理`,
    noPage: '没有这个页面',
    toInbox: '前往收件箱',
    offline: '已离线。回答会先排队，连上中继后自动发送。',
    crashed: '此页面出错了',
    crashedHelp: '草稿已保存。',
  },
})

const Settings = lazyPage(async () => (await import('./settings.tsx')).Settings)
const AccountNotices = lazy(async () => (await import('./notices.tsx')).AccountNotices, { optional: true })
const Notices = lazy(async () => (await import('./notices.tsx')).Notices, { optional: true })

type RootProps = { inbox: ReadonlySignal<InboxState | null>; outdated: ReadonlySignal<boolean> }

export function Root(props: RootProps): VNode {
  return (
    <Frame>
      <Screen {...props} />
    </Frame>
  )
}

/** The page of an answer link: one question, and no way to anything else. */
export function LinkRoot({ store }: { store: QuestionStore }): VNode {
  const id = store.shown.value
  return (
    <Frame>
      <div class="shell">
        <main>{id && <QuestionPage store={store} id={id} />}</main>
      </div>
    </Frame>
  )
}

function Frame({ children }: { children: ComponentChildren }): VNode {
  const t = useStrings(strings)
  const { reachable } = useApp()
  const [crash] = useErrorBoundary((error) => reportError(error))
  return (
    <>
      <div role="status">{!reachable.value && <p class="offline-bar">{t.offline}</p>}</div>
      {crash ? (
        <EmptyState
          icon={TriangleAlert}
          title={t.crashed}
          actions={<Button onClick={() => location.assign('/')}>{t.toInbox}</Button>}
        >
          {t.crashedHelp}
        </EmptyState>
      ) : (
        children
      )}
      <Overlays />
    </>
  )
}

function Screen({ inbox: { value: inbox }, outdated }: RootProps): VNode | null {
  const t = useStrings(strings)
  const { router, session, wide } = useApp()
  const { path, query } = router.address.value
  const [first = '', ...rest] = path.split('/').slice(1)
  if (first === 'setup' || first === 'invite' || first === 'pair' || first === 'reset' || first === 'sso')
    return <CodePage key={first} kind={first} />
  if (session.me.value === undefined) return null
  if (session.me.value === null || !inbox) return <SignInPage />
  if (first === 'device') return <DevicePage />
  if (first === 'authorize') return <ConsentPage />

  const reportId = inbox.reports.shown.value
  const shown = inbox.store.shown.value ?? reportId
  const fromHistory = shown && query.get('from') === 'history'
  const section = fromHistory ? 'history' : shown || first === '' ? 'inbox' : first
  const changesOf = section === 'agents' && rest[1] === 'changes' ? rest[0] : undefined

  const entry = ({ store, reports }: InboxState, id: string): VNode =>
    reportId ? <ReportPage key={id} store={reports} id={id} /> : <QuestionPage key={id} store={store} id={id} />

  function page(state: InboxState): VNode {
    if (section === 'inbox')
      return <Inbox inbox={state} warning={<AccountNotices />} notices={<Notices outdated={outdated.value} />} />
    if (changesOf) return <ChangesPage key={changesOf} runId={changesOf} />
    if (section === 'agents')
      return <RunsPage runId={rest[0]} open={state.store.cache.open.value} waiting={state.waiting.value} />
    if (section === 'history') return <HistoryPage question={fromHistory ? entry(state, shown) : null} />
    if (section === 'settings') return <Settings path={rest} />
    return (
      <>
        <h1 class="visually-hidden">Beckon</h1>
        <EmptyState icon={SearchX} title={t.noPage} actions={<LinkButton href="/">{t.toInbox}</LinkButton>} />
      </>
    )
  }

  return (
    <div class="shell" key={session.generation.value}>
      {(wide.value || !shown) && <Navigation section={section} waiting={inbox.count} />}
      <main>{page(inbox)}</main>
    </div>
  )
}

const sections = [
  { name: 'inbox', href: '/', icon: InboxIcon },
  { name: 'agents', href: '/agents', icon: Bot },
  { name: 'history', href: '/history', icon: History },
  { name: 'settings', href: '/settings', icon: SettingsIcon },
] as const

type NavigationProps = { section: string; waiting: ReadonlySignal<number> }

/** A bar under the thumb on a phone, and a rail at the side on a desktop. */
function Navigation({ section, waiting: { value: waiting } }: NavigationProps): VNode {
  const t = useStrings(strings)
  return (
    <nav class="navigation" aria-label={t.navigation}>
      <Logo size={30} />
      {sections.map(({ name, href, icon }) => (
        <a key={name} href={href} aria-current={name === section ? 'page' : undefined}>
          <Icon icon={icon} size={21} />
          {t[name]}
          {name === 'inbox' && waiting > 0 && (
            <span class="navigation-count" role="img" aria-label={t.waiting(waiting)}>
              {waiting > 99 ? '99+' : waiting}
            </span>
          )}
        </a>
      ))}
    </nav>
  )
}
