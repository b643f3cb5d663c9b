import type { Settings } from '@beckon/contract'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { useApp, useErrorText, useStrings } from '../../app/index.ts'
import { List, Row, Section, SwitchRow } from '../../ui/index.ts'
import { strings } from './strings.ts'

export function Alerts({ settings }: { settings: Settings }): VNode {
  const t = useStrings(strings)
  const errorText = useErrorText()
  const { session, chime, toast } = useApp()
  const [unsaved, setUnsaved] = useState<Partial<Settings>>({})
  const saving = useRef(Promise.resolve())
  const { soundMuted, soundVolume, vibrate } = { ...settings, ...unsaved }
  const canVibrate = 'vibrate' in navigator

  /** The control moves at once, and moves back if saving fails. Changes reach the relay in the order they were made. */
  function save(change: Partial<Settings>): void {
    const shown = { ...unsaved, ...change }
    setUnsaved(shown)
    saving.current = saving.current
      .then(() => session.saveSettings(change))
      .catch((error) => toast(errorText(error), { tone: 'danger' }))
      .then(() => setUnsaved((now) => (now === shown ? {} : now)))
  }
  function setSound(on: boolean): void {
    if (on) chime(soundVolume)
    save({ soundMuted: !on })
  }
  function setVolume(volume: number): void {
    chime(volume)
    save({ soundVolume: volume })
  }
  function setVibration(on: boolean): void {
    if (on && canVibrate) navigator.vibrate(80)
    save({ vibrate: on })
  }

  return (
    <Section title={t.alerts} description={t.alertsHint}>
      <List>
        <SwitchRow label={t.sound} value={!soundMuted} onValue={setSound} />
        <Row title={t.volume}>
          <input
            class="volume"
            type="range"
            step={5}
            aria-label={t.volume}
            value={soundVolume}
            disabled={soundMuted}
            onInput={(event) => setUnsaved({ ...unsaved, soundVolume: event.currentTarget.valueAsNumber })}
            onChange={(event) => setVolume(event.currentTarget.valueAsNumber)}
          />
        </Row>
        <SwitchRow label={t.vibrate} hint={!canVibrate && t.cannotVibrate} value={vibrate} onValue={setVibration} />
      </List>
    </Section>
  )
}
