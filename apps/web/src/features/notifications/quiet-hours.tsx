import type { QuietHours, SavedNotificationSettings } from '@beckon/contract'
import type { VNode } from 'preact'
import { useAction, useKeptEdits, useStrings } from '../../app/index.ts'
import { Actions, Button, Form, Row, SwitchRow, TextField } from '../../ui/index.ts'
import { strings } from './strings.ts'

type Save = (hours: QuietHours | null) => Promise<void>
type Props = { settings: SavedNotificationSettings; onSwitch(hours: QuietHours | null): void; save: Save }

const localTimeZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone

export function QuietHoursRows({ settings: { quietHours, lastQuietHours }, onSwitch, save }: Props): VNode {
  const t = useStrings(strings)
  const here = localTimeZone()
  return (
    <>
      <SwitchRow
        label={t.quiet}
        hint={t.quietHelp}
        value={quietHours !== null}
        onValue={(on) => onSwitch(on ? (lastQuietHours ?? { start: '22:00', end: '07:00', timeZone: here }) : null)}
      />
      {quietHours && (
        <>
          <Times hours={quietHours} save={save} />
          <Row title={t.timeZone} detail={quietHours.timeZone}>
            {quietHours.timeZone !== here && (
              <Button onClick={() => onSwitch({ ...quietHours, timeZone: here })}>{t.useZone(here)}</Button>
            )}
          </Row>
        </>
      )}
    </>
  )
}

/** A half-typed time is a valid one, and saving it could end the night. So times are saved only by the button. */
function Times({ hours, save }: { hours: QuietHours; save: Save }): VNode {
  const t = useStrings(strings)
  const { fields, changed, edit, discard, settle } = useKeptEdits('quietHours', { start: hours.start, end: hours.end })
  const { start, end } = fields
  const submit = useAction(() => save({ ...hours, start, end }).then(settle), { inline: true })
  const valid = start !== '' && end !== '' && start !== end
  return (
    <li class="row quiet-times">
      <Form onSubmit={() => valid && submit.run()} error={submit.error}>
        <div class="field-pair">
          <TextField type="time" label={t.from} value={start} onValue={(value) => edit({ start: value })} />
          <TextField
            type="time"
            label={t.until}
            value={end}
            error={start && start === end ? t.sameTime : null}
            onValue={(value) => edit({ end: value })}
          />
        </div>
        {changed.length > 0 && (
          <>
            <p class="small" role="status">
              {t.timesNotSaved(hours.start, hours.end)}
            </p>
            <Actions>
              <Button onClick={discard}>{t.discard}</Button>
              <Button type="submit" variant="primary" busy={submit.busy} disabled={!valid}>
                {t.saveTimes}
              </Button>
            </Actions>
          </>
        )}
      </Form>
    </li>
  )
}
