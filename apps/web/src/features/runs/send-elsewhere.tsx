import type { NewNote, Run } from '@beckon/contract'
import { Forward } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { randomId, useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, Dialog, List, Loaded, Notice, Row } from '../../ui/index.ts'
import { RunLine } from '../summaries/index.ts'
import { strings } from './strings.ts'
import { useRuns } from './use-runs.ts'

type SendElsewhereProps = { note(): Promise<NewNote>; onSent?(): void }

/** Gives a note whose run has ended to a live one. */
export function SendElsewhere(props: SendElsewhereProps): VNode {
  const [choosing, setChoosing] = useState(false)
  return (
    <>
      <Button icon={Forward} onClick={() => setChoosing(true)}>
        {useStrings(strings).sendElsewhere}
      </Button>
      {choosing && <RunChooser {...props} onClose={() => setChoosing(false)} />}
    </>
  )
}

function RunChooser({ note, onSent, onClose }: SendElsewhereProps & { onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api, toast } = useApp()
  const runs = useRuns()
  const [idempotencyKey] = useState(randomId)
  const send = useAction(
    async ({ id }: Run) => {
      await api.call('POST /runs/:id/notes', { params: { id }, body: await note(), idempotencyKey })
      toast(t.sentElsewhere, { link: { label: t.view, href: `/agents/${id}` } })
      onClose()
      onSent?.()
    },
    { inline: true },
  )
  const choices = (live: Run[]): VNode =>
    live.length === 0 ? (
      <p class="muted">{t.noOtherRun}</p>
    ) : (
      <List>
        {live.map((run) => (
          <Row
            key={run.id}
            title={<RunLine run={run} fallback={t.agent} />}
            detail={run.directory}
            onClick={() => send.run(run)}
          />
        ))}
      </List>
    )
  return (
    <Dialog title={t.sendElsewhere} onClose={onClose}>
      {send.error && <Notice tone="danger">{send.error}</Notice>}
      <Loaded resource={runs}>{(all) => choices(all.filter((run) => run.live))}</Loaded>
    </Dialog>
  )
}
