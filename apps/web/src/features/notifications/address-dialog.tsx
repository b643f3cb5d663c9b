import type { Channel, ChannelAddress } from '@beckon/contract'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useStrings } from '../../app/index.ts'
import { Actions, Button, Dialog, Form, Notice } from '../../ui/index.ts'
import { channelStrings } from './channel-strings.ts'
import { DestinationFields } from './destination-fields.tsx'

type Props = { channel: Channel; kind: ChannelAddress['kind']; onChange(): Promise<void>; onClose(): void }

export function AddressDialog({ channel: { id, label, host, form }, kind, onChange, onClose }: Props): VNode {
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
      onClose()
      toast(t.testAccepted)
    },
    { inline: true },
  )

  return (
    <Dialog title={t.correctNamed(label)} onClose={onClose}>
      <Form onSubmit={save.run}>
        <p class="muted">{t.correctHelp(host)}</p>
        <DestinationFields channel={address} onChange={setAddress} />
        {save.error && <Notice tone="danger">{save.error}</Notice>}
        <Actions>
          <Button variant="primary" type="submit" busy={save.busy}>
            {t.saveAndTest}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}
