import { Check, CloudOff } from 'lucide'
import type { VNode } from 'preact'
import { useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, EmptyState, Spinner } from '../../ui/index.ts'
import { FirstSteps } from '../first-steps/index.ts'
import type { Listing } from '../question-store/index.ts'
import { strings } from './strings.ts'

export function EmptyInbox({ listing, connecting }: { listing: Listing; connecting: boolean }): VNode {
  const t = useStrings(strings)
  const { api, router } = useApp()
  const sample = useAction(async () => router.go(`/q/${(await api.call('POST /questions/sample')).id}`))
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
