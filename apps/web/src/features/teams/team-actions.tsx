import type { Addressee, Question } from '@beckon/contract'
import { Forward, Hand } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { defineStrings, useAction, useApp, useMe, useResource, useStrings } from '../../app/index.ts'
import { Actions, Badge, Button, Dialog, Form, Loaded, Notice, Select, TextArea } from '../../ui/index.ts'
import { strings } from './strings.ts'

const buttonStrings = defineStrings({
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
  const t = useStrings(buttonStrings)
  const { api, clock, lastEdit } = useApp()
  const me = useMe()
  const [handing, setHanding] = useState(false)
  const { id } = question
  // No event tells of a lapse.
  const claim = question.claim && question.claim.until > clock.tenSeconds.value ? question.claim : null
  const mine = claim?.byId === me.id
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

type HandOverProps = { id: string; onChange(question: Question): void; onClose(): void }

function HandOverDialog(props: HandOverProps): VNode {
  const t = useStrings(strings)
  const candidates = useResource((api) => api.call('GET /questions/:id/hand-over', { params: { id: props.id } }))
  return (
    <Dialog title={t.handOverTitle} onClose={props.onClose}>
      <Loaded resource={candidates}>
        {({ items }) =>
          items.length > 0 ? <HandOverForm {...props} candidates={items} /> : <Notice>{t.nobodyToHandTo}</Notice>
        }
      </Loaded>
    </Dialog>
  )
}

function HandOverForm({ id, candidates, onChange, onClose }: HandOverProps & { candidates: Addressee[] }): VNode {
  const t = useStrings(strings)
  const { api, toast } = useApp()
  const [to, setTo] = useState(candidates[0]?.name ?? '')
  const [comment, setComment] = useState('')
  const hand = useAction(
    async () => {
      const question = await api.call('POST /questions/:id/hand-over', { params: { id }, body: { to, comment } })
      toast(t.handedOver(to))
      onChange(question)
    },
    { inline: true, onDone: onClose },
  )
  const options = candidates.map(({ name, kind, away }) => ({
    value: name,
    label: kind === 'team' ? t.team(name) : away ? t.isAway(name) : name,
  }))

  return (
    <Form onSubmit={hand.run} error={hand.error}>
      <Select label={t.handTo} value={to} onValue={setTo} options={options} />
      <TextArea label={t.comment} hint={t.commentHint} value={comment} onValue={setComment} />
      <Actions>
        <Button type="submit" variant="primary" decides busy={hand.busy}>
          {t.handOver}
        </Button>
      </Actions>
    </Form>
  )
}
