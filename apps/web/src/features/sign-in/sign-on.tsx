import type { Me, Reply } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { useAction, useApp, useConfirmSignOut, useErrorText, useResource, useStrings } from '../../app/index.ts'
import { Button, Form, SoloPage, Spinner, TextField } from '../../ui/index.ts'
import { FailurePage } from './link-page.tsx'
import { forgetReturnAddress, leaveForProvider, returnAddress } from './provider.ts'
import { strings } from './strings.ts'

type Person = Exclude<Reply<'POST /oidc/finish'>, { outcome: 'linked' }>

/** Shows nothing on a relay with no single sign-on. */
export function SignOnButton(): VNode | null {
  const t = useStrings(strings)
  const { api } = useApp()
  const provider = useResource(() => api.call('GET /oidc')).data?.provider
  const leave = useAction(async () => leaveForProvider((await api.call('POST /oidc/start')).url), { inline: true })
  if (!provider) return null
  return (
    <Form onSubmit={leave.run} error={leave.error}>
      <Button type="submit" busy={leave.busy}>
        {t.signOnWith(provider)}
      </Button>
    </Form>
  )
}

/** Where the provider sends the browser back to. */
export function SignOnPage(): VNode {
  const t = useStrings(strings)
  const { api, router, session, storage } = useApp()
  const errorText = useErrorText()
  const mayReplace = useConfirmSignOut()
  const [newcomer, setNewcomer] = useState<Person | null>(null)
  const [failure, setFailure] = useState<string | null>(null)
  const from = returnAddress()
  const invitation = from.pathname === '/invite' ? from.hash.match(/[\w-]+/)?.[0] : undefined

  function enter(me: Me, to: string): void {
    forgetReturnAddress()
    session.signedIn(me)
    if (newcomer) storage.small.set('offerPasskey', me.id)
    router.go(to, { replace: true })
  }

  async function mayMakeAccount(): Promise<boolean> {
    if ((await api.call('GET /oidc')).signUp) return true
    return Boolean(
      invitation && (await api.call('POST /invitations/preview', { body: { code: invitation } })).newAccount,
    )
  }

  async function finish(): Promise<void> {
    const person = await api.call('POST /oidc/finish', { body: { query: location.search } })
    if (person.outcome === 'linked') return router.go('/settings/account', { replace: true })
    if (person.unlinkedFrom) return setFailure(t.unlinked(person.unlinkedFrom))
    if (person.outcome === 'unknown') return (await mayMakeAccount()) ? setNewcomer(person) : setFailure(t.notLinked)
    if (!(await mayReplace(person.name))) return router.go(from.href, { replace: true })
    enter(await api.call('POST /oidc/redeem', { body: { code: person.code } }), from.href)
  }
  useEffect(() => void finish().catch((error) => setFailure(errorText(error))), [])

  async function create({ code }: Person, username: string): Promise<void> {
    if (!(await mayReplace(username))) return
    if (!invitation) return enter(await api.call('POST /oidc/redeem', { body: { code, username } }), from.href)
    const body = { code: invitation, identity: code, username }
    enter(await api.call('POST /invitations/redeem-oidc', { body }), '/')
  }

  const back = { href: from.href, label: invitation ? t.backToInvitation : t.openBeckon }
  if (failure) return <FailurePage title={t.signOnFailed} reason={failure} back={back} />
  if (newcomer) return <ChooseName suggestion={newcomer.name} onSubmit={(name) => create(newcomer, name)} />
  return (
    <SoloPage title={t.signInTitle}>
      <Spinner />
    </SoloPage>
  )
}

function ChooseName({ suggestion, onSubmit }: { suggestion: string; onSubmit(name: string): Promise<void> }): VNode {
  const t = useStrings(strings)
  const [name, setName] = useState(suggestion)
  const submit = useAction(() => onSubmit(name), { inline: true })
  return (
    <SoloPage title={t.chooseName} description={t.chooseNameHelp}>
      <Form onSubmit={submit.run} error={submit.error}>
        <TextField
          label={t.name}
          autocapitalize="none"
          spellcheck={false}
          maxLength={limits.name}
          required
          value={name}
          onValue={setName}
        />
        <Button type="submit" variant="primary" busy={submit.busy}>
          {t.createAccount}
        </Button>
      </Form>
    </SoloPage>
  )
}
