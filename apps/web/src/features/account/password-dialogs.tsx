import { limits } from '@beckon/contract/limits'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { useAction, useApp, useMe, useStrings } from '../../app/index.ts'
import { Actions, Button, Dialog, Form, TextField } from '../../ui/index.ts'
import { usePhoneChannels } from './phone-channels.tsx'
import { strings } from './strings.ts'

export function CurrentPassword(props: { value: string; onValue(value: string): void }): VNode {
  return (
    <>
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autocomplete="username" value={useMe().name} />
      <TextField
        label={useStrings(strings).currentPassword}
        type="password"
        autocomplete="current-password"
        required
        {...props}
      />
    </>
  )
}

export function ChangePasswordDialog({ onClose }: { onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api, toast } = useApp()
  const [currentPassword, setCurrentPassword] = useState('')
  const [password, setPassword] = useState('')
  const { offer, removeChosen } = usePhoneChannels()
  // If removing a channel fails, the next try must not offer the old password again.
  const changedTo = useRef<string | null>(null)
  const change = useAction(
    async () => {
      await api.call('PUT /me/password', { body: { currentPassword: changedTo.current ?? currentPassword, password } })
      changedTo.current = password
      await removeChosen()
      onClose()
      toast(t.passwordChanged)
    },
    { inline: true },
  )
  return (
    <Dialog title={t.changePassword} onClose={onClose}>
      <Form onSubmit={change.run} error={change.error}>
        <p class="muted">{t.changePasswordHelp}</p>
        <CurrentPassword value={currentPassword} onValue={setCurrentPassword} />
        <TextField
          label={t.newPassword}
          hint={t.passwordHint(limits.passwordMin)}
          type="password"
          autocomplete="new-password"
          minLength={limits.passwordMin}
          required
          value={password}
          onValue={setPassword}
        />
        {offer}
        <Actions>
          <Button type="submit" variant="primary" busy={change.busy}>
            {t.changePassword}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}

export function DeleteAccountDialog({ onClose }: { onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api, session, router } = useApp()
  const { teams } = useMe()
  const [password, setPassword] = useState('')
  const remove = useAction(
    async () => {
      await api.call('DELETE /me', { body: { password } })
      await session.signOut()
      router.go('/', { replace: true })
    },
    { inline: true },
  )
  return (
    <Dialog title={t.deleteAccount} onClose={onClose}>
      <Form onSubmit={remove.run} error={remove.error}>
        <p class="muted">
          {t.deleteHelp}
          {teams.length > 0 && t.deleteKeepsShared}
        </p>
        <CurrentPassword value={password} onValue={setPassword} />
        <Actions>
          <Button type="submit" variant="danger" busy={remove.busy}>
            {t.deleteAccount}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}
