import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Button, Form, LinkButton, Notice } from '../../ui/index.ts'
import { PasskeySignIn } from '../passkeys/index.ts'
import { CredentialsForm, PasswordSignIn, useEnter } from './credentials-form.tsx'
import { LinkPage } from './link-page.tsx'
import { SignOnButton } from './sign-on.tsx'
import { strings } from './strings.ts'

type Offer = { code: string; team: string | null; newAccount: boolean }

export function InvitationPage({ code }: { code: string }): VNode {
  const t = useStrings(strings)
  const { api, session } = useApp()
  const me = session.me.value
  const preview = useResource(() => api.call('POST /invitations/preview', { body: { code } }))
  return (
    <LinkPage title={t.invitationTitle} preview={preview}>
      {({ by, ...offer }) => (
        <>
          <p>{offer.team ? t.invitedTo(by, offer.team) : t.invitedBy(by)}</p>
          {me ? <AsUser {...offer} code={code} name={me.name} /> : <AsVisitor {...offer} code={code} />}
        </>
      )}
    </LinkPage>
  )
}

function AsUser({ code, team, name }: Offer & { name: string }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const enter = useEnter()
  const join = useAction(() => api.call('POST /invitations/join', { body: { code } }).then(enter), { inline: true })
  return (
    <Form onSubmit={join.run} error={join.error}>
      <p class="muted">{t.signedInAs(name)}</p>
      {team ? (
        <Button type="submit" variant="primary" decides busy={join.busy}>
          {t.join(team)}
        </Button>
      ) : (
        <Notice>{t.invitationUnused}</Notice>
      )}
      <LinkButton variant="ghost" href="/">
        {t.openBeckon}
      </LinkButton>
    </Form>
  )
}

function AsVisitor({ code, team, newAccount }: Offer): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const enter = useEnter({ newAccount: true })
  const [hasAccount, setHasAccount] = useState(!newAccount)
  return (
    <>
      {!newAccount && <p class="muted">{t.needsAccount}</p>}
      {hasAccount ? (
        <PasswordSignIn />
      ) : (
        <CredentialsForm
          purpose="create"
          onSubmit={(account) => api.call('POST /invitations/redeem', { body: { code, ...account } }).then(enter)}
        />
      )}
      {hasAccount && <PasskeySignIn />}
      <SignOnButton />
      {newAccount && team && (
        <Button variant="ghost" onClick={() => setHasAccount(!hasAccount)}>
          {hasAccount ? t.makeAccount : t.haveAccount}
        </Button>
      )}
    </>
  )
}
