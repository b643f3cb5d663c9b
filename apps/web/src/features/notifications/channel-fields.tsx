import type {
  ChannelAddress,
  ChannelKind,
  ChannelOptions,
  NewBarkChannel,
  NewNtfyChannel,
  NewWebhookChannel,
  WebhookFormat,
} from '@beckon/contract'
import { parseBarkUrl } from '@beckon/contract/bark-url'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useStrings } from '../../app/index.ts'
import { List, Select, SwitchRow, TextField } from '../../ui/index.ts'
import { channelStrings } from './channel-strings.ts'

type Props<Channel> = { channel: Channel; onChange(channel: Channel): void }

/** A phone's keyboard must not correct or capitalise an address or a key. */
export const verbatim = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const
const address = { ...verbatim, inputMode: 'url', required: true } as const

export function DestinationFields({ channel, onChange }: Props<ChannelAddress>): VNode {
  if (channel.kind === 'bark') return <BarkFields channel={channel} onChange={onChange} />
  if (channel.kind === 'ntfy') return <NtfyFields channel={channel} onChange={onChange} />
  return <WebhookFields channel={channel} onChange={onChange} />
}

/** A pasted URL can be read in more than one way, so its server and key are shown to be corrected. */
function BarkFields({ channel, onChange }: Props<NewBarkChannel>): VNode {
  const t = useStrings(channelStrings)
  const [pasted, setPasted] = useState(channel.url)
  const { url, key, encryption } = channel
  const found = key === undefined ? parseBarkUrl(url) : { server: url, key }

  function paste(text: string): void {
    setPasted(text)
    onChange({ ...channel, url: text, key: undefined })
  }
  const modes = [
    { value: '', label: t.noEncryption },
    { value: 'gcm', label: 'AES-GCM' },
    { value: 'cbc', label: 'AES-CBC' },
  ] as const
  return (
    <>
      <TextField
        label={t.barkUrl}
        hint={t.barkUrlHelp}
        placeholder="https://api.day.app/…"
        {...address}
        value={pasted}
        onValue={paste}
      />
      {pasted && (
        <>
          <TextField
            label={t.server}
            {...address}
            value={found?.server ?? url}
            onValue={(server) => onChange({ ...channel, url: server, key: found?.key ?? '' })}
          />
          <TextField
            label={t.key}
            {...verbatim}
            required
            value={found?.key ?? ''}
            onValue={(value) => onChange({ ...channel, url: found?.server ?? url, key: value })}
          />
        </>
      )}
      <Select
        label={t.encryption}
        hint={t.encryptionHelp}
        value={encryption?.mode ?? ''}
        options={modes}
        onValue={(mode) =>
          onChange({ ...channel, encryption: mode ? { mode, key: encryption?.key ?? '' } : undefined })
        }
      />
      {encryption && (
        <TextField
          label={t.encryptionKey}
          {...verbatim}
          required
          value={encryption.key}
          onValue={(value) => onChange({ ...channel, encryption: { ...encryption, key: value } })}
        />
      )}
    </>
  )
}

function NtfyFields({ channel, onChange }: Props<NewNtfyChannel>): VNode {
  const t = useStrings(channelStrings)
  const bind = (name: 'url' | 'token' | 'username' | 'password') => ({
    value: channel[name] ?? '',
    onValue: (value: string): void => onChange({ ...channel, [name]: value }),
  })
  return (
    <>
      <TextField
        label={t.topicUrl}
        hint={t.topicUrlHelp}
        placeholder="https://ntfy.sh/…"
        {...address}
        {...bind('url')}
      />
      <TextField label={t.token} hint={t.tokenHelp} placeholder="tk_…" {...verbatim} {...bind('token')} />
      {!channel.token && (
        <div class="field-pair">
          <TextField label={t.username} {...verbatim} {...bind('username')} />
          <TextField label={t.password} type="password" autocomplete="new-password" {...bind('password')} />
        </div>
      )}
    </>
  )
}

function WebhookFields({ channel, onChange }: Props<NewWebhookChannel>): VNode {
  const t = useStrings(channelStrings)
  const { url, format, secret = '', chatId = '' } = channel
  const telegram = format ? format === 'telegram' : url.includes('api.telegram.org')
  const formats: { value: WebhookFormat | ''; label: string }[] = [
    { value: '', label: t.detect },
    { value: 'slack', label: 'Slack' },
    { value: 'discord', label: 'Discord' },
    { value: 'telegram', label: 'Telegram' },
    { value: 'feishu', label: t.feishu },
    { value: 'dingtalk', label: t.dingtalk },
    { value: 'json', label: t.json },
  ]
  return (
    <>
      <TextField
        label={t.webhookUrl}
        hint={telegram ? t.telegramHelp : t.webhookUrlHelp}
        {...address}
        value={url}
        onValue={(value) => onChange({ ...channel, url: value })}
      />
      <Select
        label={t.format}
        value={format ?? ''}
        options={formats}
        onValue={(value) => onChange({ ...channel, format: value || undefined })}
      />
      {telegram ? (
        <TextField
          label={t.chatId}
          {...verbatim}
          value={chatId}
          onValue={(value) => onChange({ ...channel, chatId: value })}
        />
      ) : (
        <TextField
          label={t.secret}
          hint={t.secretHelp}
          {...verbatim}
          value={secret}
          onValue={(value) => onChange({ ...channel, secret: value })}
        />
      )}
    </>
  )
}

type OptionProps = {
  kind: ChannelKind
  shared: boolean
  options: ChannelOptions
  onChange(options: ChannelOptions): void
}

const levels = ['active', 'timeSensitive', 'passive', 'critical'] as const
const actions = ['url', 'copy', 'none'] as const

/** The settings that can be changed after a channel is added. */
export function OptionFields({ kind, shared, options, onChange }: OptionProps): VNode {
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
