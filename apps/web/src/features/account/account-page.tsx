import { apiBase } from '@beckon/contract/locate'
import { Download, KeyRound, LogOut, Trash2 } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useConfirmSignOut, useMe, useStrings } from '../../app/index.ts'
import { Button, LinkButton, List, Page, Row, Section } from '../../ui/index.ts'
import { Passkeys } from '../passkeys/index.ts'
import { ResetNotice } from './account-notices.tsx'
import { Browsers } from './browsers.tsx'
import { ChangePasswordDialog, DeleteAccountDialog } from './password-dialogs.tsx'
import { SignOnLink } from './sign-on-link.tsx'
import { strings } from './strings.ts'

export function AccountPage(): VNode {
  const t = useStrings(strings)
  const { session, router } = useApp()
  const [dialog, setDialog] = useState<'password' | 'delete' | null>(null)
  const close = (): void => setDialog(null)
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
      <SignOnLink />
      <Section title={t.security}>
        <List>
          <Row icon={KeyRound} title={t.changePassword} onClick={() => setDialog('password')} />
          <Row icon={Download} title={t.exportTitle} detail={t.exportHelp}>
            <LinkButton href={`${apiBase}/me/export`} download="">
              {t.download}
            </LinkButton>
          </Row>
          <Row icon={Trash2} title={t.deleteAccount} detail={t.deleteHint} onClick={() => setDialog('delete')} />
        </List>
      </Section>
      {dialog === 'password' && <ChangePasswordDialog onClose={close} />}
      {dialog === 'delete' && <DeleteAccountDialog onClose={close} />}
    </Page>
  )
}
