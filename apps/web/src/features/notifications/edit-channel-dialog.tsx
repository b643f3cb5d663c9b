import type { Channel, ChannelAddress } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useStrings } from '../../app/index.ts'
import { Actions, Button, Dialog, Form, List, Row, TextField } from '../../ui/index.ts'
import { DestinationFields, OptionFields } from './channel-fields.tsx'
import { channelStrings } from './channel-strings.ts'
import { unsubscribe } from './subscription.ts'

type Props = {
  channel: Channel
  shared: boolean
  onChange(): Promise<void>
  onCorrect: (() => void) | undefined
  onClose(): void
}

export function EditChannelDialog({ channel, shared, onChange, onCorrect, onClose }: Props): VNode {
  const t = useStrings(channelStrings)
  const { api, confirm } = useApp()
  const [label, setLabel] = useState(channel.label)
  const [opened] = useState({ ...channel.options, label })
  const [options, setOptions] = useState(channel.options)
  const params = { id: channel.id }

  const save = useAction(
    async () => {
      // Only what was changed here, or a dialog left open would undo what another device has changed.
      const changes = Object.entries({ ...options, label }).filter(
        ([name, value]) => value !== Reflect.get(opened, name),
      )
      await api.call('PATCH /channels/:id', { params, body: Object.fromEntries(changes) })
      await onChange()
    },
    { inline: true, onDone: onClose },
  )
  const remove = useAction(async () => {
    if (!(await confirm({ title: t.removeNamed(channel.label), body: t.removeHelp, action: t.remove, danger: true })))
      return
    await api.call('DELETE /channels/:id', { params })
    if (channel.current) await unsubscribe()
    await onChange()
  })

  return (
    <Dialog title={channel.label} onClose={onClose}>
      <Form onSubmit={save.run} error={save.error}>
        <TextField label={t.label} required maxLength={limits.label} value={label} onValue={setLabel} />
        <OptionFields kind={channel.kind} shared={shared} options={options} onChange={setOptions} />
        {onCorrect && (
          <List>
            <Row
              title={channel.kind === 'telegram' ? t.pairAgain : t.correct}
              detail={channel.host}
              onClick={onCorrect}
            />
          </List>
        )}
        <Actions>
          <Button variant="danger" busy={remove.busy} onClick={remove.run}>
            {t.remove}
          </Button>
          <Button variant="primary" type="submit" busy={save.busy}>
            {t.save}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}

type AddressProps = { channel: Channel; kind: ChannelAddress['kind']; onChange(): Promise<void>; onClose(): void }

export function AddressDialog({ channel: { id, label, host, form }, kind, onChange, onClose }: AddressProps): VNode {
  const t = useStrings(channelStrings)
  const { api, toast } = useApp()
  // An encrypted channel asks for its key again, so that a correction cannot drop the encryption unnoticed.
  const encryption = form.encryption && { mode: form.encryption, key: '' }
  const [address, setAddress] = useState<ChannelAddress>({ kind, url: '', ...{ encryption, format: form.format } })

  const save = useAction(
    async () => {
      await api.call('PUT /channels/:id/address', { params: { id }, body: address })
      const { problem } = await api.call('POST /channels/:id/test', { params: { id } }).finally(onChange)
      if (problem) throw new Error(t.savedButFailed(problem.message))
      toast(t.testAccepted)
    },
    { inline: true, onDone: onClose },
  )

  return (
    <Dialog title={t.correctNamed(label)} onClose={onClose}>
      <Form onSubmit={save.run} error={save.error}>
        <p class="muted">{t.correctHelp(host)}</p>
        <DestinationFields channel={address} onChange={setAddress} />
        <Actions>
          <Button variant="primary" type="submit" busy={save.busy}>
            {t.saveAndTest}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}
