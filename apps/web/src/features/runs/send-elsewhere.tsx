import type { Note, Run } from '@beckon/contract'
import { Forward } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { isBlank, randomId, useApp, useStrings } from '../../app/index.ts'
import { Button, Dialog, List, Loaded, Row } from '../../ui/index.ts'
import { RunLine } from '../summaries/index.ts'
import { strings } from './strings.ts'
import { useRuns } from './use-runs.ts'

type SendElsewhereProps = {
  draftKey: string
  /** An undelivered note to pass on. Without it, the draft goes. */
  note?: Note
}

/** Gives a note whose run has ended to a live one. */
export function SendElsewhere(props: SendElsewhereProps): VNode {
  const draft = useApp().drafts.get(props.draftKey)
  const [choosing, setChoosing] = useState(false)
  return (
    <>
      <Button
        icon={Forward}
        busy={draft.outgoing !== null}
        disabled={!props.note && isBlank(draft)}
        onClick={() => setChoosing(true)}
      >
        {useStrings(strings).sendElsewhere}
      </Button>
      {choosing && <RunChooser {...props} onClose={() => setChoosing(false)} />}
    </>
  )
}

function RunChooser({ draftKey, note, onClose }: SendElsewhereProps & { onClose(): void }): VNode {
  const t = useStrings(strings)
  const { drafts } = useApp()
  const runs = useRuns()
  function send({ id: runId }: Run): void {
    const passed = note && { lines: [note.text], attachments: note.attachments.map(({ id }) => id), passOn: note.id }
    drafts.dispatch(draftKey, { type: 'send', key: randomId(), to: { kind: 'note', runId, ...passed } })
    onClose()
  }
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
            decides={run.id}
            onClick={() => send(run)}
          />
        ))}
      </List>
    )
  return (
    <Dialog title={t.sendElsewhere} onClose={onClose}>
      <Loaded resource={runs}>
        {(all) => choices(all.filter((run) => run.live).sort((a, b) => a.startedAt - b.startedAt))}
      </Loaded>
    </Dialog>
  )
}
