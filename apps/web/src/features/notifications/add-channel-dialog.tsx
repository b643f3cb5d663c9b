import type { Channel, ChannelAddress, ChannelKind, ChannelOptions } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { failedWith, isLoopback, useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Actions, Button, Dialog, Form, Notice, Tabs, TextField } from '../../ui/index.ts'
import { DestinationFields, OptionFields } from './channel-fields.tsx'
import { channelStrings } from './channel-strings.ts'
import { TelegramPairing } from './telegram-pairing.tsx'

type Props = { team: string | undefined; channels: Channel[]; onAdded(): Promise<void>; onClose(): void }
type Kind = Exclude<ChannelKind, 'webpush'>

export function AddChannelDialog({ team, channels, onAdded, onClose }: Props): VNode {
  const t = useStrings(channelStrings)
  const { api, toast } = useApp()
  const [kind, setKind] = useState<Kind>(team ? 'webhook' : 'bark')
  // Each tab keeps what was typed in it.
  const [typed, setTyped] = useState<Partial<Record<Kind, ChannelAddress>>>({})
  const addressOf = (kind: ChannelAddress['kind']): ChannelAddress => typed[kind] ?? { kind, url: '' }
  const [label, setLabel] = useState('')
  const [options, setOptions] = useState<ChannelOptions>({})
  // The switch shows the relay's default until it is set, and only then is it sent. Each tab has its own.
  const [answering, setAnswering] = useState<Partial<Record<Kind, boolean>>>({})
  const encrypted = kind === 'bark' && typed.bark?.kind === 'bark' && typed.bark.encryption !== undefined
  const answers = answering[kind] ?? encrypted
  function changeOptions({ answerLinks, ...rest }: ChannelOptions): void {
    setOptions(rest)
    if (answerLinks !== answers) setAnswering({ ...answering, [kind]: answerLinks })
  }
  const relay = useResource(() => api.call('GET /relay')).data
  const linkBase = relay && (relay.publicUrl ?? location.href)

  /** The channel of each kind that this dialog added. It stays open after a failed test, so that a correction can replace that one. */
  const added = useRef<Partial<Record<Kind, string>>>({}).current
  const tried = useRef(kind)

  const add = useAction(
    async () => {
      if (kind === 'telegram') return
      tried.current = kind
      const body = { ...addressOf(kind), ...options, answerLinks: answering[kind], label, team }
      const replaced = added[kind]
      const { id, label: name } = await api.call('POST /channels', { body })
      const existed = id !== replaced && channels.some((channel) => channel.id === id)
      added[kind] = existed ? undefined : id
      // Adding an address again keeps its earlier secrets, even one that the correction left out.
      if (id === replaced) await api.call('PUT /channels/:id/address', { params: { id }, body: addressOf(kind) })
      else if (replaced) {
        await api.call('DELETE /channels/:id', { params: { id: replaced } }).catch((error) => {
          if (!failedWith(error, 'not_found')) throw error
        })
      }
      const { problem } = await api.call('POST /channels/:id/test', { params: { id } }).finally(onAdded)
      if (problem) throw new Error(t.addedButFailed(problem.message))
      toast(existed ? t.alreadyAdded(name) : t.testAccepted)
    },
    { inline: true, onDone: onClose },
  )

  const kinds: { value: Kind; label: string }[] = [
    { value: 'bark', label: 'Bark' },
    { value: 'ntfy', label: 'ntfy' },
    ...(team ? [] : [{ value: 'telegram', label: 'Telegram' } as const]),
    { value: 'webhook', label: t.webhook },
  ]
  return (
    <Dialog title={t.addTitle} onClose={onClose}>
      <div class="stack">
        <Tabs<Kind> label={t.kind} value={kind} options={kinds} onValue={setKind} />
        {kind === 'telegram' ? (
          <TelegramPairing onPaired={onAdded} onClose={onClose} />
        ) : (
          <Form onSubmit={add.run} error={tried.current === kind ? add.error : null}>
            <DestinationFields
              channel={addressOf(kind)}
              onChange={(address) => setTyped({ ...typed, [kind]: address })}
            />
            <details class="channel-more">
              <summary>{t.more}</summary>
              <div class="stack">
                <TextField label={t.label} maxLength={limits.label} value={label} onValue={setLabel} />
                <OptionFields
                  kind={kind}
                  shared={team !== undefined}
                  options={{ ...options, answerLinks: answers }}
                  onChange={changeOptions}
                />
              </div>
            </details>
            {linkBase && isLoopback(linkBase) && <Notice>{t.loopback(new URL(linkBase).hostname)}</Notice>}
            <Actions>
              <Button variant="primary" type="submit" busy={add.busy}>
                {t.addAndTest}
              </Button>
            </Actions>
          </Form>
        )}
      </div>
    </Dialog>
  )
}
