import type { Channel, NotificationSettings, QuietHours, SavedNotificationSettings, Settings } from '@beckon/contract'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import {
  type Resource,
  retryOnConflict,
  useAction,
  useApp,
  useErrorText,
  useKeptEdits,
  useStrings,
} from '../../app/index.ts'
import {
  Actions,
  Button,
  Form,
  List,
  Loaded,
  Page,
  Row,
  Section,
  Select,
  SwitchRow,
  TextField,
} from '../../ui/index.ts'
import { ChannelSection } from './channels.tsx'
import { useChannels, useNotificationSettings } from './resources.ts'
import { strings } from './strings.ts'
import { ThisDevice } from './this-device.tsx'

export function NotificationsPage(): VNode {
  const t = useStrings(strings)
  const channels = useChannels()
  const settings = useNotificationSettings()
  return (
    <Page title={t.title} back="/settings">
      <Loaded resource={channels}>
        {({ items, pushKey }) => (
          <>
            <ThisDevice channels={items} pushKey={pushKey} onChange={channels.reload} />
            <ChannelSection channels={items} onChange={channels.reload} canManage />
            <Loaded resource={settings}>
              {(data) => <Rules stored={data} channels={items} resource={settings} />}
            </Loaded>
          </>
        )}
      </Loaded>
    </Page>
  )
}

type RulesProps = {
  stored: SavedNotificationSettings
  channels: Channel[]
  resource: Resource<SavedNotificationSettings>
}

/** Quiet hours are saved whole, so a change to them is a function of the relay's copy: this tab's may be stale. */
type Change = Partial<NotificationSettings> | ((saved: SavedNotificationSettings) => Partial<NotificationSettings>)

function withChange(settings: SavedNotificationSettings, change: Change): SavedNotificationSettings {
  return { ...settings, ...(typeof change === 'function' ? change(settings) : change) }
}

const reminderMinutes = [2, 5, 15, 30, 60]

function Rules({ stored, channels, resource }: RulesProps): VNode {
  const t = useStrings(strings)
  const { api, toast } = useApp()
  const errorText = useErrorText()
  const saving = useRef<Promise<unknown>>(Promise.resolve())
  const [unsaved, setUnsaved] = useState<Change[]>([])
  const latest = useRef(stored)
  latest.current = stored
  const settings = unsaved.reduce(withChange, stored)
  const { paused, hideContent, muteUpdates, remindAfterMinutes, fallbackChannelId } = settings

  /** Sent in order, so that a quick second change is neither lost nor overtaken. */
  function send(change: Change): Promise<void> {
    const patch = async () => {
      if (typeof change !== 'function') return api.call('PATCH /notifications/settings', { body: change })
      const saved = await api.call('GET /notifications/settings')
      const body = { ...change(saved), expected: { quietHours: saved.quietHours } }
      return api.call('PATCH /notifications/settings', { body })
    }
    const sent = saving.current.then(() => retryOnConflict(patch))
    saving.current = sent.catch(() => {})
    // The reply may be older than what was read meanwhile, so only the change is kept, until the next read.
    return sent.then(() => {
      resource.set(withChange(latest.current, change))
      void resource.reload()
    })
  }

  /** Shown at once, and taken back if it fails. */
  function save(change: Change): void {
    setUnsaved((changes) => [...changes, change])
    send(change)
      .catch((error) => toast(errorText(error), { tone: 'danger' }))
      .then(() => setUnsaved((changes) => changes.filter((other) => other !== change)))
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
        <QuietHoursRows settings={settings} save={save} send={send} />
        <AwayRow />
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
        <LanguageRow />
      </List>
    </Section>
  )
}

const awayChoices = [0, 30, 60, 120, 300, 900]

function AwayRow(): VNode | null {
  const t = useStrings(strings)
  const { session } = useApp()
  const save = useAction((value: string) => session.saveSettings({ awaySeconds: Number(value) }))
  const current = session.settings.value?.awaySeconds
  if (current === undefined) return null
  const labelOf = (seconds: number): string => (seconds % 60 ? t.afterSeconds(seconds) : t.after(seconds / 60))
  const options = [...new Set([...awayChoices, current])]
    .sort((a, b) => a - b)
    .map((seconds) => ({ value: String(seconds), label: seconds ? labelOf(seconds) : t.atOnce }))
  return (
    <Row title={t.away} detail={t.awayHelp}>
      <Select label={t.away} hideLabel value={String(current)} options={options} onValue={save.run} />
    </Row>
  )
}

const languages: { value: Settings['language']; label: string }[] = [
  { value: 'en', label: 'English' },
  { value: 'zh-CN', label: '简体中文' },
]

function LanguageRow(): VNode | null {
  const t = useStrings(strings)
  const { session } = useApp()
  const save = useAction((language: Settings['language']) => session.saveSettings({ language }))
  const current = session.settings.value?.language
  if (!current) return null
  return (
    <Row title={t.language}>
      <Select label={t.language} hideLabel value={current} options={languages} onValue={save.run} />
    </Row>
  )
}

type Send = (change: Change) => Promise<void>
type QuietHoursProps = { settings: SavedNotificationSettings; save(change: Change): void; send: Send }

const localTimeZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone

function quietHoursWith(parts: Partial<QuietHours>): Change {
  const usual = { start: '22:00', end: '07:00', timeZone: localTimeZone() }
  return (saved) => ({ quietHours: { ...(saved.quietHours ?? saved.lastQuietHours ?? usual), ...parts } })
}

function QuietHoursRows({ settings: { quietHours }, save, send }: QuietHoursProps): VNode {
  const t = useStrings(strings)
  const here = localTimeZone()
  return (
    <>
      <SwitchRow
        label={t.quiet}
        hint={t.quietHelp}
        value={quietHours !== null}
        onValue={(on) => save(on ? quietHoursWith({}) : { quietHours: null })}
      />
      {quietHours && (
        <>
          <Times hours={quietHours} send={send} />
          <Row title={t.timeZone} detail={quietHours.timeZone}>
            {quietHours.timeZone !== here && (
              <Button onClick={() => save(quietHoursWith({ timeZone: here }))}>{t.useZone(here)}</Button>
            )}
          </Row>
        </>
      )}
    </>
  )
}

/** A half-typed time is a valid one, and saving it could end the night. So times are saved only by the button. */
function Times({ hours, send }: { hours: QuietHours; send: Send }): VNode {
  const t = useStrings(strings)
  const { fields, changed, edit, discard, settle } = useKeptEdits('quietHours', { start: hours.start, end: hours.end })
  const { start, end } = fields
  const edited = Object.fromEntries(changed.map((name) => [name, fields[name]]))
  const submit = useAction(() => send(quietHoursWith(edited)).then(settle), { inline: true })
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
