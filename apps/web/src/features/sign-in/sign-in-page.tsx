import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { type App, isInstalledOnIos, useApp, useConfirmSignOut, useResource, useStrings } from '../../app/index.ts'
import { Button, Notice, SoloPage } from '../../ui/index.ts'
import { PasskeySignIn } from '../passkeys/index.ts'
import { CodeForm, PasswordSignIn } from './forms.tsx'
import { SignOnButton } from './sign-on.tsx'
import { strings } from './strings.ts'

type Wanted = { path: string; at: number }
const wantedKey = 'wantedQuestion'
const wantedMs = 15 * 60_000

/** The question that was opened here just before signing in. It is stored, since a scanned code opens in another tab. */
export function wantedQuestion({ small }: App['storage']): string | undefined {
  const wanted = small.get<Wanted>(wantedKey)
  return wanted && Date.now() < wanted.at + wantedMs ? wanted.path : undefined
}

export function SignInPage(): VNode {
  const t = useStrings(strings)
  const { api, router, session, storage } = useApp()
  const { path } = router.address.value
  const forQuestion = path.startsWith('/q/')
  useEffect(() => {
    if (forQuestion) storage.small.set(wantedKey, { path, at: Date.now() } satisfies Wanted)
  }, [path])
  const [byCode, setByCode] = useState(false)
  // It has cookies of its own, and no scanned code or link opens in it.
  const installed = isInstalledOnIos()
  const setup = useResource(() => api.call('GET /setup'))
  const mayReplace = useConfirmSignOut()
  async function redeem(code: string): Promise<void> {
    const { name } = await api.call('POST /pairings/preview', { body: { code } })
    if (await mayReplace(name)) session.signedIn(await api.call('POST /pairings/redeem', { body: { code } }))
  }

  return (
    <SoloPage title={t.signInTitle} description={forQuestion ? t.signInForQuestion : undefined}>
      {byCode ? (
        <CodeForm hint={installed ? t.installedHint : t.codeHint} action={t.signIn} onSubmit={redeem} />
      ) : (
        <PasswordSignIn />
      )}
      {!byCode && <PasskeySignIn />}
      {!byCode && <SignOnButton />}
      <Button variant="ghost" onClick={() => setByCode(!byCode)}>
        {byCode ? t.usePassword : t.useCode}
      </Button>
      {!byCode && installed && <p class="muted">{t.installedHint}</p>}
      {setup.data?.needed && <Notice title={t.notSetUp}>{t.notSetUpHelp}</Notice>}
    </SoloPage>
  )
}
