import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useConfirmSignOut, useResource, useStrings } from '../../app/index.ts'
import { Button, Form, LinkButton, Notice, SoloPage } from '../../ui/index.ts'
import { PasskeySignIn } from '../passkeys/index.ts'
import { CredentialsForm, PasswordSignIn, useEnter } from './forms.tsx'
import { FailurePage, LinkPage } from './link-page.tsx'
import { wantedQuestion } from './sign-in-page.tsx'
import { SignOnButton, SignOnPage } from './sign-on.tsx'
import { strings } from './strings.ts'

const pages = { setup: SetupPage, invite: InvitationPage, pair: PairingPage, reset: ResetPage, sso: SignOnPage }

export function CodePage({ kind }: { kind: keyof typeof pages }): VNode {
  // Chat apps take the full stop or bracket after a link for a part of it.
  const code = useApp().router.address.value.hash.match(/^[\w-]*/)?.[0] ?? ''
  const Page = pages[kind]
  return <Page key={code} code={code} />
}

function SetupPage({ code }: { code: string }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const enter = useEnter({ newAccount: true })
  const setup = useResource(() => api.call('GET /setup'))
  if (setup.data?.needed === false) return <FailurePage title={t.deadLink} reason={t.setupDone} />
  if (!code) return <SoloPage title={t.setupTitle} description={t.notSetUpHelp} />
  return (
    <SoloPage title={t.setupTitle} description={t.setupHelp}>
      <CredentialsForm
        purpose="create"
        onSubmit={(account) => api.call('POST /setup', { body: { code, ...account } }).then(enter)}
      />
    </SoloPage>
  )
}

function PairingPage({ code }: { code: string }): VNode {
  const t = useStrings(strings)
  const { api, storage } = useApp()
  const enter = useEnter({ to: wantedQuestion(storage) })
  const preview = useResource(() => api.call('POST /pairings/preview', { body: { code } }))
  const mayReplace = useConfirmSignOut()
  const redeem = useAction(
    async (name: string) =>
      (await mayReplace(name)) && enter(await api.call('POST /pairings/redeem', { body: { code } })),
    { inline: true },
  )
  return (
    <LinkPage title={t.pairTitle} preview={preview}>
      {({ name }) => (
        <Form onSubmit={() => redeem.run(name)} error={redeem.error}>
          <p class="muted">{t.pairHelp}</p>
          <Button type="submit" variant="primary" decides busy={redeem.busy}>
            {t.signInAs(name)}
          </Button>
        </Form>
      )}
    </LinkPage>
  )
}

function ResetPage({ code }: { code: string }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const enter = useEnter()
  const preview = useResource(() => api.call('POST /resets/preview', { body: { code } }))
  return (
    <LinkPage title={t.resetTitle} preview={preview}>
      {({ name }) => (
        <CredentialsForm
          purpose="reset"
          fixedName={name}
          onSubmit={({ password }) => api.call('POST /resets/redeem', { body: { code, password } }).then(enter)}
        />
      )}
    </LinkPage>
  )
}

type Offer = { code: string; team: string | null; newAccount: boolean }

function InvitationPage({ code }: { code: string }): VNode {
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
  const signOn = useResource(() => api.call('GET /oidc')).data
  const advice = signOn?.provider && signOn.signUp ? t.signInOrUp(signOn.provider) : t.needsAccount
  return (
    <>
      {!newAccount && <p class="muted">{advice}</p>}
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
