import { Fingerprint } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useApp, useResource, useStrings } from '../../app/index.ts'
import { Button, Notice } from '../../ui/index.ts'
import { AddDialog } from './dialogs.tsx'
import { strings } from './strings.ts'
import { obstacle } from './support.ts'

/** For the browser in which an account was made, until it is closed or there is a passkey. */
export function PasskeyOffer(): VNode | null {
  const t = useStrings(strings)
  const { small } = useApp().storage
  const [state, setState] = useState<'offered' | 'adding' | 'closed'>('offered')
  const { data } = useResource(async (api) => (obstacle() ? undefined : api.call('GET /me/passkeys')))
  if (!data || data.items.length > 0 || state === 'closed') return null
  function close(): void {
    small.set('offerPasskey', false)
    setState('closed')
  }
  const add = <Button onClick={() => setState('adding')}>{t.add}</Button>
  return (
    <>
      <Notice icon={Fingerprint} title={t.offer} actions={add} onClose={close}>
        {t.help}
      </Notice>
      {state === 'adding' && <AddDialog onAdded={close} onClose={() => setState('offered')} />}
    </>
  )
}
