import { Fingerprint } from 'lucide'
import type { VNode } from 'preact'
import { loadPasskey, useAction, useApp, useConfirmSignOut, useStrings } from '../../app/index.ts'
import { Button, Form } from '../../ui/index.ts'
import { strings } from './strings.ts'
import { obstacle } from './support.ts'

export function PasskeySignIn(): VNode | null {
  const t = useStrings(strings)
  const { api, session, storage } = useApp()
  const mayReplace = useConfirmSignOut()
  const signIn = useAction(
    async () => {
      const { signChallenge } = await loadPasskey()
      const { userId, ...body } = await signChallenge(await api.call('POST /sessions/passkey/options'))
      // A passkey gives its user's id, and no name.
      if (userId === storage.small.get('ownerId') || (await mayReplace('')))
        session.signedIn(await api.call('POST /sessions/passkey', { body }))
    },
    { inline: true },
  )
  if (obstacle()) return null
  return (
    <Form onSubmit={signIn.run} error={signIn.error}>
      <Button type="submit" icon={Fingerprint} busy={signIn.busy}>
        {t.signIn}
      </Button>
    </Form>
  )
}
