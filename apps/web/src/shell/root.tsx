import './shell.css'
import type { ReadonlySignal } from '@preact/signals'
import { SearchX, TriangleAlert } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useErrorBoundary } from 'preact/hooks'
import { useApp, useStrings } from '../app/index.ts'
import { HistoryPage } from '../features/history/index.ts'
import { Inbox, type InboxState } from '../features/inbox/index.ts'
import { QuestionPage } from '../features/question/index.ts'
import type { QuestionStore } from '../features/question-store/index.ts'
import { RunsPage } from '../features/runs/index.ts'
import { CodePage, SignInPage } from '../features/sign-in/index.ts'
import { ConsentPage, DevicePage } from '../features/tokens/index.ts'
import { Button, EmptyState, LinkButton, lazy, lazyPage, Overlays } from '../ui/index.ts'
import { Navigation } from './navigation.tsx'
import { strings } from './strings.ts'

const Settings = lazyPage(async () => (await import('./settings.tsx')).Settings)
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
  const { path, query } = router.place.value
  const [first = '', ...rest] = path.split('/').slice(1)
  if (first === 'setup' || first === 'invite' || first === 'pair' || first === 'reset' || first === 'sso')
    return <CodePage key={first} kind={first} />
  if (session.me.value === undefined) return null
  if (session.me.value === null || !inbox) return <SignInPage />
  if (first === 'device') return <DevicePage />
  if (first === 'authorize') return <ConsentPage />

  const shown = inbox.store.shown.value
  const fromHistory = shown && query.get('from') === 'history'
  const section = fromHistory ? 'history' : shown || first === '' ? 'inbox' : first

  function page(state: InboxState): VNode {
    if (section === 'inbox') return <Inbox inbox={state} notices={<Notices outdated={outdated.value} />} />
    if (section === 'agents') return <RunsPage runId={rest[0]} open={state.store.cache.open.value} />
    if (section === 'history')
      return <HistoryPage question={fromHistory ? <QuestionPage key={shown} store={state.store} id={shown} /> : null} />
    if (section === 'settings') return <Settings path={rest} />
    return (
      <>
        <h1 class="visually-hidden">Beckon</h1>
        <EmptyState icon={SearchX} title={t.noPage} actions={<LinkButton href="/">{t.toInbox}</LinkButton>} />
      </>
    )
  }

  return (
    <div class="shell" key={session.turn.value}>
      {(wide.value || !shown) && <Navigation section={section} waiting={inbox.count} />}
      <main>{page(inbox)}</main>
    </div>
  )
}
