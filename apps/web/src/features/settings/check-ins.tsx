import type { Settings } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { VNode } from 'preact'
import { useAction, useApp, useKeptEdits, useStrings } from '../../app/index.ts'
import { Actions, Button, Form, Section, Tabs, TextArea, TextField } from '../../ui/index.ts'
import { strings } from './strings.ts'

/** One's own text is kept while another choice is tried. */
type Prompt = { choice: 'standard' | 'custom' | 'nothing'; text: string }
type Fields = { interval: string; checkInText: Prompt; replySuffix: Prompt }

const toPrompt = (setting: string | null): Prompt => ({
  choice: setting === null ? 'standard' : setting ? 'custom' : 'nothing',
  text: setting ?? '',
})
const toSetting = ({ choice, text }: Prompt): string | null => ({ standard: null, custom: text, nothing: '' })[choice]

export function CheckIns({ settings }: { settings: Settings }): VNode {
  const t = useStrings(strings)
  const { session, toast } = useApp()
  const { fields, changed, edit, discard, settle } = useKeptEdits<Fields>('checkIns', {
    interval: String(settings.checkInSeconds ?? ''),
    checkInText: toPrompt(settings.checkInText),
    replySuffix: toPrompt(settings.replySuffix),
  })
  // A Chinese keyboard may type full-width digits.
  const typed = fields.interval.normalize('NFKC').trim()
  const seconds = typed ? Number(typed) : null
  const valid = seconds === null || (/^\d+$/.test(typed) && seconds >= 1 && seconds <= limits.questionLifeSeconds)

  const save = useAction(
    async () => {
      // Only what was edited here, since this tab may not have heard of another's change to the rest.
      await session.saveSettings({
        ...(changed.includes('interval') && { checkInSeconds: seconds }),
        ...(changed.includes('checkInText') && { checkInText: toSetting(fields.checkInText) }),
        ...(changed.includes('replySuffix') && { replySuffix: toSetting(fields.replySuffix) }),
      })
      settle()
      toast(t.saved)
    },
    { inline: true },
  )

  return (
    <Section title={t.checkIns} description={t.checkInsHint}>
      <div class="card">
        <Form onSubmit={() => save.run()} error={save.error}>
          <TextField
            label={t.interval}
            inputMode="numeric"
            placeholder={t.intervalPlaceholder}
            hint={t.intervalHint}
            error={valid ? null : t.intervalInvalid(limits.questionLifeSeconds)}
            value={fields.interval}
            onValue={(interval) => edit({ interval })}
          />
          <PromptField
            label={t.checkInText}
            hints={{ standard: t.checkInDefault, custom: t.checkInAlways, nothing: t.checkInAlways }}
            prompt={fields.checkInText}
            onPrompt={(checkInText) => edit({ checkInText })}
          />
          <PromptField
            label={t.replySuffix}
            hints={{ standard: t.replySuffixDefault, custom: t.replySuffixAlways, nothing: t.replySuffixNone }}
            prompt={fields.replySuffix}
            onPrompt={(replySuffix) => edit({ replySuffix })}
          />
          {changed.length > 0 && (
            <p class="small" role="status">
              {t.notSaved}
            </p>
          )}
          <Actions>
            {changed.length > 0 && <Button onClick={discard}>{t.discard}</Button>}
            <Button type="submit" variant="primary" busy={save.busy} disabled={changed.length === 0 || !valid}>
              {t.save}
            </Button>
          </Actions>
        </Form>
      </div>
    </Section>
  )
}

type PromptFieldProps = {
  label: string
  hints: Record<Prompt['choice'], string>
  prompt: Prompt
  onPrompt(prompt: Prompt): void
}

function PromptField({ label, hints, prompt, onPrompt }: PromptFieldProps): VNode {
  const t = useStrings(strings)
  const options = (['standard', 'custom', 'nothing'] as const).map((value) => ({ value, label: t[value] }))
  return (
    <div class="field prompt-field">
      <span>{label}</span>
      <Tabs
        label={label}
        options={options}
        value={prompt.choice}
        onValue={(choice) => onPrompt({ ...prompt, choice })}
      />
      {prompt.choice === 'custom' && (
        <TextArea
          label={label}
          hideLabel
          required
          value={prompt.text}
          onValue={(text) => onPrompt({ ...prompt, text })}
        />
      )}
      <p class="muted small">{hints[prompt.choice]}</p>
    </div>
  )
}
