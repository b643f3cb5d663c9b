import type { VNode } from 'preact'
import { useAction, useApp, useConfirmSignOut, useResource, useStrings } from '../../app/index.ts'
import { Button, Form, SoloPage } from '../../ui/index.ts'
import { CredentialsForm, useEnter } from './credentials-form.tsx'
import { InvitationPage } from './invitation-page.tsx'
import { DeadEnd, LinkPage } from './link-page.tsx'
import { wantedQuestion } from './sign-in-page.tsx'
import { SignOnPage } from './sign-on.tsx'
import { strings } from './strings.ts'

const pages = { setup: SetupPage, invite: InvitationPage, pair: PairingPage, reset: ResetPage, sso: SignOnPage }

export function CodePage({ kind }: { kind: keyof typeof pages }): VNode {
  // Chat apps take the full stop or bracket after a link for a part of it.
  const code = useApp().router.place.value.hash.match(/^[\w-]*/)?.[0] ?? ''
  const Page = pages[kind]
  return <Page key={code} code={code} />
}

function SetupPage({ code }: { code: string }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const enter = useEnter({ newAccount: true })
  const setup = useResource(() => api.call('GET /setup'))
  if (setup.data?.needed === false) return <DeadEnd title={t.deadLink} reason={t.setupDone} />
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
