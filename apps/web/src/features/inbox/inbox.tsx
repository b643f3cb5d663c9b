import './inbox.css'
import { Keyboard, MessageSquare } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useApp, useMe, useStrings } from '../../app/index.ts'
import { Dialog, EmptyState, IconButton, lazy, useKeptPlace } from '../../ui/index.ts'
import { QuestionPage } from '../question/index.ts'
import { RemoteSwitch } from '../runs/index.ts'
import { AwayNotice } from '../teams/index.ts'
import { EmptyInbox } from './empty-inbox.tsx'
import { QuestionList } from './question-list.tsx'
import type { InboxState } from './state.ts'
import { strings } from './strings.ts'
import { useShortcuts } from './use-shortcuts.ts'

const ShortcutHelp = lazy(async () => (await import('./shortcut-help.tsx')).ShortcutHelp)

/** The list and the question: side by side on a desktop, and one at a time on a phone. */
export function Inbox({ inbox, notices }: { inbox: InboxState; notices: ComponentChildren }): VNode {
  const t = useStrings(strings)
  const { router, wide } = useApp()
  const me = useMe()
  const { store, groups } = inbox
  const id = store.shown.value
  const [help, setHelp] = useState(false)
  // The panel shows a new token's secret, so it stays once that token exists.
  const [connecting] = useState(!me.hasTokens)
  const empty = store.cache.open.value.length + store.stranded.value.length === 0

  const listed = wide.value || !id
  const keepPlace = useKeptPlace()

  useShortcuts(inbox, () => setHelp(true))

  function openNext(outcome: 'sent' | 'queued'): void {
    if (!id || store.shown.value !== id) return
    const next = groups.value.waiting.find((question) => question.id !== id)
    // An answer that its run can no longer get needs one more decision.
    if (!next || store.stranded.value.some((entry) => entry.id === id)) return
    router.go(`/q/${next.id}`, { replace: true })
    store.tell(id, t[outcome])
  }

  const emptyInbox = <EmptyInbox listing={inbox.listing.value} connecting={connecting} />
  const Heading = id ? 'h2' : 'h1'
  return (
    <>
      {listed && (
        <section class="inbox" aria-label={t.inbox}>
          <div class="inbox-header">
            <Heading>{t.inbox}</Heading>
            {me.hasTokens && <RemoteSwitch />}
            {wide.value && <IconButton icon={Keyboard} label={t.keys} onClick={() => setHelp(true)} />}
          </div>
          <div class="inbox-scroller" ref={keepPlace}>
            {me.teams.length > 0 && <AwayNotice />}
            <QuestionList inbox={inbox} />
            {empty && !wide.value && emptyInbox}
            {empty && wide.value && inbox.listing.value === 'current' && <p class="inbox-blank">{t.blank}</p>}
            <div class="inbox-notices">{notices}</div>
          </div>
        </section>
      )}
      {id && <QuestionPage key={id} store={store} id={id} onAnswered={openNext} />}
      {!id && wide.value && (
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
