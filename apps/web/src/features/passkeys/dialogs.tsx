import type { Passkey } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Actions, Button, Dialog, Form, TextField } from '../../ui/index.ts'
import { strings } from './strings.ts'
import { addPasskey } from './support.ts'

export function AddDialog({ onAdded, onClose }: { onAdded(): void; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api, toast } = useApp()
  const { data } = useResource(() => api.call('GET /me/passkeys'))
  const [name, setName] = useState('')
  const [password, setPassword] = useState('')
  const add = useAction(
    async () => {
      await addPasskey(api, { name, password })
      onAdded()
      toast(t.added)
    },
    { inline: true },
  )
  return (
    <Dialog title={t.add} onClose={onClose}>
      <Form onSubmit={add.run} error={add.error}>
        {(data?.passkeyToSignIn || data?.passkeyToApprove) && <p class="muted">{t.presentFirst}</p>}
        <TextField label={t.name} hint={t.nameHint} maxLength={limits.label} value={name} onValue={setName} />
        {data?.needsPassword && (
          <TextField
            label={t.password}
            type="password"
            autocomplete="current-password"
            required
            value={password}
            onValue={setPassword}
          />
        )}
        <Actions>
          <Button type="submit" variant="primary" busy={add.busy} disabled={!data}>
            {t.create}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}

export function EditDialog({ passkey, onClose }: { passkey: Passkey; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const [name, setName] = useState(passkey.name)
  const params = { id: passkey.id }
  const change = useAction((request: () => Promise<void>) => request().then(onClose), { inline: true })
  const rename = () => api.call('PATCH /me/passkeys/:id', { params, body: { name } })
  const remove = () => api.call('DELETE /me/passkeys/:id', { params })
  return (
    <Dialog title={passkey.name} onClose={onClose}>
      <Form onSubmit={() => change.run(rename)} error={change.error}>
        <TextField label={t.name} maxLength={limits.label} required value={name} onValue={setName} />
        <Actions>
          <Button variant="danger" disabled={change.busy} onClick={() => change.run(remove)}>
            {t.remove}
          </Button>
          <Button type="submit" variant="primary" busy={change.busy}>
            {t.save}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}
