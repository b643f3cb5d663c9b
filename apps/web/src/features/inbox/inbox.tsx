import './inbox.css'
import { Check, CloudOff, Keyboard, MessageSquare } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { useAction, useApp, useMe, useStrings } from '../../app/index.ts'
import { Button, Dialog, EmptyState, IconButton, lazy, Spinner, useKeptScroll } from '../../ui/index.ts'
import { RemoteOffer } from '../notifications/index.ts'
import { QuestionPage } from '../question/index.ts'
import type { Listing } from '../question-store/index.ts'
import { ReportPage } from '../reports/index.ts'
import { RemoteSwitch } from '../runs/index.ts'
import { AwayNotice } from '../teams/index.ts'
import { useNext } from './next.tsx'
import { QuestionList } from './question-list.tsx'
import { ShortcutHelp, useShortcuts } from './shortcuts.tsx'
import type { InboxState } from './state.ts'
import { strings } from './strings.ts'

/** The list and one question or report: side by side on a desktop, and one at a time on a phone. */
type InboxProps = {
  inbox: InboxState
  /** Stands above the list, where `notices` may be out of sight below it. */
  warning: ComponentChildren
  notices: ComponentChildren
}

export function Inbox({ inbox, warning, notices }: InboxProps): VNode {
  const t = useStrings(strings)
  const { wide, session } = useApp()
  const me = useMe()
  const { store, reports } = inbox
  const id = store.shown.value
  const reportId = reports.shown.value
  const reading = Boolean(id ?? reportId)
  const next = useNext(inbox)
  const [help, setHelp] = useState(false)
  // The panel shows a new token's secret, so it stays once that token exists.
  const [connecting] = useState(!me.hasTokens)
  const empty = inbox.rows.value.length === 0

  const settings = session.settings.value
  const offersRemoteMode = me.hasTokens && settings && !settings.remoteMode && settings.remoteModeOffered === false

  const listed = wide.value || !reading
  const scroller = useKeptScroll()

  useShortcuts(inbox, () => setHelp(true))

  const emptyInbox = <EmptyInbox listing={inbox.listing.value} connecting={connecting} />
  const Heading = reading ? 'h2' : 'h1'
  return (
    <>
      {listed && (
        <section class="inbox" aria-label={t.inbox}>
          <div class="inbox-header">
            <Heading>{t.inbox}</Heading>
            {me.hasTokens && <RemoteSwitch />}
            {wide.value && <IconButton icon={Keyboard} label={t.keys} onClick={() => setHelp(true)} />}
          </div>
          <div class="inbox-scroller" ref={scroller}>
            {me.resets.length > 0 && <div class="inbox-offer">{warning}</div>}
            {offersRemoteMode && (
              <div class="inbox-offer">
                <RemoteOffer />
              </div>
            )}
            {me.teams.length > 0 && <AwayNotice />}
            <QuestionList inbox={inbox} />
            {empty && !wide.value && emptyInbox}
            {empty && wide.value && inbox.listing.value === 'current' && <p class="inbox-blank">{t.blank}</p>}
            <div class="inbox-notices">{notices}</div>
          </div>
        </section>
      )}
      {id && (
        <QuestionPage key={id} store={store} id={id} onAnswered={next.afterAnswer} openedByItself={next.openedByItself}>
          {next.bar}
        </QuestionPage>
      )}
      {reportId && <ReportPage key={reportId} store={reports} id={reportId} onDealtWith={next.afterReport} />}
      {!reading && wide.value && (
        <div class="inbox-scroller">
          {empty ? (
            emptyInbox
          ) : (
            <EmptyState icon={MessageSquare} title={t.choose}>
              {t.chooseHelp}
            </EmptyState>
          )}
        </div>
      )}
      {help && (
        <Dialog title={t.keys} onClose={() => setHelp(false)}>
          <ShortcutHelp />
        </Dialog>
      )}
    </>
  )
}

function EmptyInbox({ listing, connecting }: { listing: Listing; connecting: boolean }): VNode {
  const t = useStrings(strings)
  const { api, router } = useApp()
  const sample = useAction(async () => {
    const go = router.fromHere()
    go(`/q/${(await api.call('POST /questions/sample')).id}`)
  })
  const sampleButton = (
    <Button busy={sample.busy} onClick={sample.run}>
      {t.sample}
    </Button>
  )

  if (listing === 'loading') return <Spinner />
  if (listing === 'failed') {
    return (
      <EmptyState icon={CloudOff} title={t.unreachable}>
        {t.unreachableHelp}
      </EmptyState>
    )
  }
  return (
    <div class="inbox-empty stack">
      <EmptyState icon={Check} title={t.empty} actions={sampleButton}>
        {t.emptyHelp}
      </EmptyState>
      <FirstSteps connecting={connecting} />
    </div>
  )
}

const FirstSteps = lazy<{ connecting: boolean }>(() =>
  import('./first-steps.tsx').then(
    ({ FirstSteps }) => FirstSteps,
    () => ReloadOnceBack,
  ),
)

/**
 * `beckon-relay up` may be restarting the relay when the first steps are fetched, and Chromium never retries a failed
 * script. So the page reloads once the relay is back. The inbox is empty, so that interrupts nothing.
 */
function ReloadOnceBack(): null {
  const { live } = useApp()
  useEffect(() => {
    let waited = false
    return live.subscribe(({ type }) => {
      if (type === 'hello' && waited) location.reload()
      waited = type === 'resync'
    })
  }, [live])
  return null
}
