import type { Addressee, Question } from '@beckon/contract'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Actions, Button, Dialog, Form, Loaded, Notice, Select, TextArea } from '../../ui/index.ts'
import { strings } from './strings.ts'

type HandOverProps = { id: string; onChange(question: Question): void; onClose(): void }

export function HandOverDialog(props: HandOverProps): VNode {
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
      onClose()
      onChange(question)
    },
    { inline: true },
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
