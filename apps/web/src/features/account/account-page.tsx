import type { Reply } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { Building2, Download, KeyRound, LogOut, Trash2 } from 'lucide'
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import {
  failedWith,
  type Resource,
  useAction,
  useApp,
  useConfirmSignOut,
  useMe,
  useResource,
  useStrings,
} from '../../app/index.ts'
import { Actions, Button, Dialog, ExportButton, Form, List, Page, Row, Section, TextField } from '../../ui/index.ts'
import { Passkeys } from '../passkeys/index.ts'
import { leaveForProvider } from '../sign-in/index.ts'
import { ResetNotice } from './account-notices.tsx'
import { Browsers, usePhoneChannels } from './browsers.tsx'
import { strings } from './strings.ts'

type SignOn = Reply<'GET /me/oidc'> & { provider: string | null }

export function AccountPage(): VNode {
  const t = useStrings(strings)
  const { session, router } = useApp()
  const [dialog, setDialog] = useState<'password' | 'delete' | null>(null)
  const close = (): void => setDialog(null)
  const signOn = useResource(async (api): Promise<SignOn> => {
    const [{ provider }, own] = await Promise.all([api.call('GET /oidc'), api.call('GET /me/oidc')])
    return { provider, ...own }
  })
  const hasPassword = signOn.data?.hasPassword ?? true
  const confirmSignOut = useConfirmSignOut()
  const signOut = useAction(async () => {
    if (!(await confirmSignOut())) return
    await session.signOut()
    router.go('/', { replace: true })
  })

  return (
    <Page
      title={t.account}
      back="/settings"
      description={t.signedInAs(useMe().name)}
      actions={
        <Button icon={LogOut} busy={signOut.busy} decides onClick={signOut.run}>
          {t.signOut}
        </Button>
      }
    >
      <ResetNotice />
      <Browsers />
      <Passkeys />
      <SignOnLink signOn={signOn} />
      <Section title={t.security}>
        <List>
          {hasPassword ? (
            <Row icon={KeyRound} title={t.changePassword} onClick={() => setDialog('password')} />
          ) : (
            <Row icon={KeyRound} title={t.noPassword} detail={t.noPasswordHelp} />
          )}
          <Row icon={Download} title={t.exportTitle} detail={t.exportHelp}>
            <ExportButton route="GET /me/export" input={{}}>
              {t.download}
            </ExportButton>
          </Row>
          <Row icon={Trash2} title={t.deleteAccount} detail={t.deleteHint} onClick={() => setDialog('delete')} />
        </List>
      </Section>
      {dialog === 'password' && <ChangePasswordDialog onClose={close} />}
      {dialog === 'delete' && <DeleteAccountDialog hasPassword={hasPassword} onClose={close} />}
    </Page>
  )
}

function CurrentPassword(props: { value: string; onValue(value: string): void }): VNode {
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

function ChangePasswordDialog({ onClose }: { onClose(): void }): VNode {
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
      toast(t.passwordChanged)
    },
    { inline: true, onDone: onClose },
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

function DeleteAccountDialog({ hasPassword, onClose }: { hasPassword: boolean; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api, session, router } = useApp()
  const { teams } = useMe()
  const [password, setPassword] = useState('')
  const [mustSignOn, setMustSignOn] = useState(false)
  const remove = useAction(
    async () => {
      if (mustSignOn) return leaveForProvider((await api.call('POST /oidc/start')).url)
      await api.call('DELETE /me', { body: { password } }).catch((error) => {
        setMustSignOn(failedWith(error, 'sign_on_too_old'))
        throw error
      })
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
        {hasPassword && <CurrentPassword value={password} onValue={setPassword} />}
        <Actions>
          <Button type="submit" variant={mustSignOn ? 'primary' : 'danger'} busy={remove.busy}>
            {mustSignOn ? t.signOnAgain : t.deleteAccount}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}

/** Shows nothing on a relay with no single sign-on. */
function SignOnLink({ signOn: { data, reload } }: { signOn: Resource<SignOn> }): VNode | null {
  const t = useStrings(strings)
  const [asking, setAsking] = useState(false)
  const { api } = useApp()
  const signOn = useAction(async () => leaveForProvider((await api.call('POST /oidc/start')).url, '/'))
  if (!data?.provider) return null
  const { provider, linked, hasPassword, checked } = data
  const detail = linked ? (hasPassword ? t.linked : t.onlySignOn) : t.notLinked
  return (
    <Section title={t.signOn}>
      <List>
        <Row icon={Building2} title={provider} detail={detail}>
          {hasPassword && <Button onClick={() => setAsking(true)}>{linked ? t.unlink : t.link}</Button>}
        </Row>
      </List>
      {linked && !checked && (
        <>
          <p class="muted">{t.unchecked}</p>
          <div class="cluster">
            <Button busy={signOn.busy} onClick={signOn.run}>
              {t.signOnAgain}
            </Button>
          </div>
        </>
      )}
      {asking && <LinkDialog linked={linked} onChange={reload} onClose={() => setAsking(false)} />}
    </Section>
  )
}

function LinkDialog(props: { linked: boolean; onChange(): Promise<void>; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const [password, setPassword] = useState('')
  const change = useAction(
    async () => {
      if (!props.linked) return leaveForProvider((await api.call('POST /me/oidc', { body: { password } })).url)
      await api.call('DELETE /me/oidc', { body: { password } })
      await props.onChange()
    },
    { inline: true, onDone: props.linked ? props.onClose : undefined },
  )
  return (
    <Dialog title={t.signOn} onClose={props.onClose}>
      <Form onSubmit={change.run} error={change.error}>
        <CurrentPassword value={password} onValue={setPassword} />
        <Actions>
          <Button type="submit" variant="primary" busy={change.busy}>
            {props.linked ? t.unlink : t.link}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}
