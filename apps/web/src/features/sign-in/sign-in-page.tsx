import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useApp, useConfirmSignOut, useResource, useStrings } from '../../app/index.ts'
import { Button, Notice, SoloPage } from '../../ui/index.ts'
import { PasskeySignIn } from '../passkeys/index.ts'
import { CodeForm } from './code-form.tsx'
import { PasswordSignIn } from './credentials-form.tsx'
import { SignOnButton } from './sign-on.tsx'
import { strings } from './strings.ts'

export function SignInPage(): VNode {
  const t = useStrings(strings)
  const { api, session } = useApp()
  const [byCode, setByCode] = useState(false)
  const setup = useResource(() => api.call('GET /setup'))
  const mayReplace = useConfirmSignOut()
  async function redeem(code: string): Promise<void> {
    const { name } = await api.call('POST /pairings/preview', { body: { code } })
    if (await mayReplace(name)) session.signedIn(await api.call('POST /pairings/redeem', { body: { code } }))
  }

  return (
    <SoloPage title={t.signInTitle}>
      {byCode ? <CodeForm hint={t.codeHint} action={t.signIn} onSubmit={redeem} /> : <PasswordSignIn />}
      {!byCode && <PasskeySignIn />}
      {!byCode && <SignOnButton />}
      <Button variant="ghost" onClick={() => setByCode(!byCode)}>
        {byCode ? t.usePassword : t.useCode}
      </Button>
      {setup.data?.needed && <Notice title={t.notSetUp}>{t.notSetUpHelp}</Notice>}
    </SoloPage>
  )
}
