import type { Channel, NotificationSettings, SavedNotificationSettings } from '@beckon/contract'
import type { VNode } from 'preact'
import { useRef } from 'preact/hooks'
import { useApp, useErrorText, useStrings } from '../../app/index.ts'
import { List, Row, Section, Select, SwitchRow } from '../../ui/index.ts'
import { QuietHoursRows } from './quiet-hours.tsx'
import { strings } from './strings.ts'

type Props = {
  settings: SavedNotificationSettings
  channels: Channel[]
  onSaved(settings: SavedNotificationSettings): void
}

const reminderMinutes = [2, 5, 15, 30, 60]

export function Rules({ settings, channels, onSaved }: Props): VNode {
  const t = useStrings(strings)
  const { api, toast } = useApp()
  const errorText = useErrorText()
  const saving = useRef(Promise.resolve())
  const { paused, hideContent, muteUpdates, remindAfterMinutes, fallbackChannelId } = settings

  /** Sent in order, so that a quick second change is neither lost nor overtaken. */
  function send(body: Partial<NotificationSettings>): Promise<void> {
    const sent = saving.current.then(() => api.call('PATCH /notifications/settings', { body })).then(onSaved)
    saving.current = sent.catch(() => {})
    return sent
  }

  /** Shown at once, and taken back if it fails. */
  function save(body: Partial<NotificationSettings>): void {
    onSaved({ ...settings, ...body })
    send(body).catch((error) => {
      onSaved(settings)
      toast(errorText(error), { tone: 'danger' })
    })
  }

  const minutes = [...new Set([...reminderMinutes, remindAfterMinutes ?? 15])].sort((a, b) => a - b)
  return (
    <Section title={t.rules}>
      <List>
        <SwitchRow label={t.pause} hint={t.pauseHelp} value={paused} onValue={(on) => save({ paused: on })} />
        <SwitchRow
          label={t.updates}
          hint={t.updatesHelp}
          value={!muteUpdates}
          onValue={(on) => save({ muteUpdates: !on })}
        />
        <SwitchRow label={t.hide} hint={t.hideHelp} value={hideContent} onValue={(on) => save({ hideContent: on })} />
        <QuietHoursRows
          settings={settings}
          onSwitch={(quietHours) => save({ quietHours })}
          save={(quietHours) => send({ quietHours })}
        />
        <Row title={t.remind} detail={t.remindHelp}>
          <Select
            label={t.remind}
            hideLabel
            value={String(remindAfterMinutes ?? '')}
            options={[
              { value: '', label: t.never },
              ...minutes.map((count) => ({ value: String(count), label: t.after(count) })),
            ]}
            onValue={(value) => save({ remindAfterMinutes: Number(value) || null })}
          />
        </Row>
        {remindAfterMinutes !== null && channels.length > 1 && (
          <Row title={t.fallback} detail={t.fallbackHelp}>
            <Select
              label={t.fallback}
              hideLabel
              value={fallbackChannelId ?? ''}
              options={[{ value: '', label: t.noFallback }, ...channels.map(({ id, label }) => ({ value: id, label }))]}
              onValue={(value) => save({ fallbackChannelId: value || null })}
            />
          </Row>
        )}
      </List>
    </Section>
  )
}
