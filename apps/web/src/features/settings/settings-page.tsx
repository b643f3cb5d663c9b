import './settings.css'
import type { Settings } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { ArrowUp, Pencil } from 'lucide'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { retryOnConflict, useAction, useApp, useErrorText, useStrings } from '../../app/index.ts'
import {
  Actions,
  Button,
  Dialog,
  Form,
  IconButton,
  List,
  Page,
  Row,
  Section,
  Spinner,
  SwitchRow,
  Tabs,
  TextArea,
  TextField,
} from '../../ui/index.ts'
import { CheckIns } from './check-ins.tsx'
import { strings } from './strings.ts'

export function SettingsPage(): VNode {
  const t = useStrings(strings)
  const settings = useApp().session.settings.value
  return (
    <Page title={t.title} back="/settings">
      <Appearance />
      {settings ? (
        <>
          <Alerts settings={settings} />
          <QuickReplies replies={settings.quickReplies} />
          <CheckIns settings={settings} />
        </>
      ) : (
        <Spinner />
      )}
    </Page>
  )
}

function Appearance(): VNode {
  const t = useStrings(strings)
  const { themeChoice, languageChoice } = useApp()
  const themes = (['system', 'light', 'dark'] as const).map((value) => ({ value, label: t[value] }))
  // Each language is named in itself, for whoever cannot read the present one.
  const languages = [
    { value: 'system', label: t.system },
    { value: 'en', label: 'English' },
    { value: 'zh-CN', label: '简体中文' },
  ] as const
  return (
    <Section title={t.appearance} description={t.appearanceHint}>
      <div class="appearance-choices">
        <List>
          <Row title={t.theme}>
            <Tabs
              label={t.theme}
              options={themes}
              value={themeChoice.value}
              onValue={(value) => (themeChoice.value = value)}
            />
          </Row>
          <Row title={t.language}>
            <Tabs
              label={t.language}
              options={languages}
              value={languageChoice.value}
              onValue={(value) => (languageChoice.value = value)}
            />
          </Row>
        </List>
      </div>
    </Section>
  )
}

function Alerts({ settings }: { settings: Settings }): VNode {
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

/** The list is saved whole, so a change is made to the relay's copy: this tab's may lack what another has added. */
function useChangeReplies(): (change: (replies: string[]) => string[]) => Promise<void> {
  const { api, session } = useApp()
  return (change) =>
    retryOnConflict(async () => {
      const { quickReplies } = await api.call('GET /settings')
      await session.saveSettings({ quickReplies: [...new Set(change(quickReplies))], expected: { quickReplies } })
    })
}

function QuickReplies({ replies }: { replies: string[] }): VNode {
  const t = useStrings(strings)
  const changeReplies = useChangeReplies()
  const [text, setText] = useState('')
  const [edited, setEdited] = useState<string | null>(null)
  const add = useAction(
    async () => {
      await changeReplies((saved) => {
        if (saved.includes(text.trim())) throw new Error(t.duplicateReply)
        if (saved.length >= limits.quickReplies) throw new Error(t.tooManyReplies(limits.quickReplies))
        return [...saved, text.trim()]
      })
      setText((now) => (now === text ? '' : now))
    },
    { inline: true },
  )
  const moveUp = useAction((reply: string) =>
    changeReplies((saved) => {
      const index = saved.indexOf(reply)
      return index > 0 ? saved.toSpliced(index, 1).toSpliced(index - 1, 0, reply) : saved
    }),
  )

  return (
    <Section title={t.quickReplies} description={t.quickRepliesHint}>
      {replies.length > 0 && (
        <List>
          {replies.map((reply, index) => (
            <Row key={reply} title={<p class="truncate">{reply}</p>}>
              {index > 0 && <IconButton icon={ArrowUp} label={t.moveUp(reply)} onClick={() => moveUp.run(reply)} />}
              <IconButton icon={Pencil} label={t.edit(reply)} onClick={() => setEdited(reply)} />
            </Row>
          ))}
        </List>
      )}
      <Form onSubmit={() => add.run()}>
        <div class="new-quick-reply">
          <TextField
            label={t.newReply}
            hideLabel
            placeholder={t.newReply}
            value={text}
            onValue={setText}
            error={add.error}
          />
          <Button type="submit" busy={add.busy} disabled={!text.trim()}>
            {t.add}
          </Button>
        </div>
      </Form>
      {edited !== null && <EditReply reply={edited} onClose={() => setEdited(null)} />}
    </Section>
  )
}

function EditReply({ reply, onClose }: { reply: string; onClose(): void }): VNode {
  const t = useStrings(strings)
  const changeReplies = useChangeReplies()
  const [text, setText] = useState(reply)
  const replace = useAction(
    async (replacement: string[]) => {
      // If another tab has changed or deleted this reply, the new text is added.
      await changeReplies((saved) =>
        saved.includes(reply) ? saved.toSpliced(saved.indexOf(reply), 1, ...replacement) : [...saved, ...replacement],
      )
    },
    { inline: true, onDone: onClose },
  )
  return (
    <Dialog title={t.editReply} onClose={onClose}>
      <Form onSubmit={() => replace.run([text.trim()])} error={replace.error}>
        <TextArea label={t.replyText} hideLabel value={text} onValue={setText} />
        <Actions>
          <Button variant="danger" onClick={() => replace.run([])}>
            {t.delete}
          </Button>
          <Button type="submit" variant="primary" busy={replace.busy} disabled={!text.trim()}>
            {t.save}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}
