import type { Question } from '@beckon/contract'
import { Forward, Hand } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { defineStrings, useAction, useApp, useMe, useStrings } from '../../app/index.ts'
import { Badge, Button, lazy } from '../../ui/index.ts'

const HandOverDialog = lazy(async () => (await import('./hand-over-dialog.tsx')).HandOverDialog)

const strings = defineStrings({
  en: {
    claim: 'Claim',
    release: 'Release claim',
    handOver: 'Hand over',
    claimHelp: 'A claim tells others that you are on it, and holds back reminders and escalation',
    theirs: (name: string): string => `Claimed by ${name}`,
  },
  'zh-CN': {
    claim: '认领',
    release: '取消认领',
    handOver: '转交',
    claimHelp: '认领会告知其他人你在处理，并暂停提醒和转给代班人',
    theirs: (name: string): string => `${name} 已认领`,
  },
})

/** Typing renews a claim that has less than this left, so that it lapses only on someone who has gone. */
const renewWithinMs = 10 * 60_000

type TeamActionsProps = { question: Question; onChange(question: Question): void }

export function TeamActions({ question, onChange }: TeamActionsProps): VNode | null {
  const t = useStrings(strings)
  const { api, clock, lastEdit } = useApp()
  const me = useMe()
  const [handing, setHanding] = useState(false)
  const { id } = question
  // No event tells of a lapse.
  const claim = question.claim && question.claim.until > clock.tenSeconds.value ? question.claim : null
  const mine = claim?.by === me.name
  const theirs = claim !== null && !mine
  const setClaim = useAction(async (on: boolean) =>
    onChange(await api.call(on ? 'PUT /questions/:id/claim' : 'DELETE /questions/:id/claim', { params: { id } })),
  )

  const edit = lastEdit.value
  const renewalDue = mine && edit?.questionId === id && claim.until - edit.at <= renewWithinMs
  useEffect(() => {
    // If it fails the claim lapses, which the badge shows. That is no reason to interrupt the typing.
    if (renewalDue) api.call('PUT /questions/:id/claim', { params: { id } }).then(onChange, () => {})
  }, [id, renewalDue])

  if (question.fromClient) return null
  return (
    // The row keeps its height whoever claims, so that nothing moves under a finger.
    <div class="cluster">
      <Button icon={Forward} disabled={theirs} onClick={() => setHanding(true)}>
        {t.handOver}
      </Button>
      {theirs ? (
        <Badge tone="warning" icon={Hand}>
          {t.theirs(claim.by)}
        </Badge>
      ) : (
        <Button
          icon={Hand}
          title={t.claimHelp}
          decides={mine ? 'release' : 'claim'}
          onClick={() => setClaim.run(!mine)}
        >
          {mine ? t.release : t.claim}
        </Button>
      )}
      {handing && <HandOverDialog id={id} onChange={onChange} onClose={() => setHanding(false)} />}
    </div>
  )
}
