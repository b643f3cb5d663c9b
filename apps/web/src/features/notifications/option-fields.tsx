import type { ChannelKind, ChannelOptions } from '@beckon/contract'
import type { VNode } from 'preact'
import { useStrings } from '../../app/index.ts'
import { List, Select, SwitchRow, TextField } from '../../ui/index.ts'
import { channelStrings } from './channel-strings.ts'

type Props = { kind: ChannelKind; shared: boolean; options: ChannelOptions; onChange(options: ChannelOptions): void }

/** A phone's keyboard must not correct or capitalise an address or a key. */
export const verbatim = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const

const levels = ['active', 'timeSensitive', 'passive', 'critical'] as const
const actions = ['url', 'copy', 'none'] as const

/** The settings that can be changed after a channel is added. */
export function OptionFields({ kind, shared, options, onChange }: Props): VNode {
  const t = useStrings(channelStrings)
  const set = (changes: ChannelOptions): void => onChange({ ...options, ...changes })
  return (
    <>
      {kind === 'bark' && (
        <>
          <div class="field-pair">
            <Select
              label={t.level}
              value={options.level ?? 'active'}
              options={levels.map((value) => ({ value, label: t.levels[value] }))}
              onValue={(level) => set({ level })}
            />
            <Select
              label={t.action}
              value={options.action ?? 'url'}
              options={actions.map((value) => ({ value, label: t.actions[value] }))}
              onValue={(action) => set({ action })}
            />
            <TextField
              label={t.sound}
              placeholder="bell"
              {...verbatim}
              value={options.sound ?? ''}
              onValue={(sound) => set({ sound })}
            />
            <TextField
              label={t.group}
              placeholder={t.project}
              value={options.group ?? ''}
              onValue={(group) => set({ group })}
            />
          </div>
          <TextField
            type="url"
            label={t.icon}
            hint={t.iconHelp}
            value={options.icon ?? ''}
            onValue={(icon) => set({ icon })}
          />
        </>
      )}
      {!shared && (kind === 'bark' || kind === 'ntfy' || kind === 'telegram') && (
        <List>
          <SwitchRow
            label={t.answerLinks}
            hint={kind === 'telegram' ? t.answerInChatHelp : t.answerLinksHelp}
            value={options.answerLinks ?? false}
            onValue={(answerLinks) => set({ answerLinks })}
          />
        </List>
      )}
    </>
  )
}
