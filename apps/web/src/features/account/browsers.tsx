import type { Session } from '@beckon/contract'
import { Monitor, Smartphone } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Actions, Badge, Button, Dialog, Form, List, Loaded, RelativeTime, Row, Section } from '../../ui/index.ts'
import { PairingDialog } from './pairing-dialog.tsx'
import { unlessGone, usePhoneChannels } from './phone-channels.tsx'
import { strings } from './strings.ts'

export function Browsers(): VNode {
  const t = useStrings(strings)
  const { toast } = useApp()
  const sessions = useResource(async (api) => (await api.call('GET /sessions')).items)
  const [pairingSince, setPairingSince] = useState<number | null>(null)
  const [signingOut, setSigningOut] = useState<Session | 'others' | null>(null)
  const newest = sessions.data?.[0]?.createdAt ?? 0

  useEffect(() => {
    if (pairingSince === null || newest <= pairingSince) return
    setPairingSince(null)
    toast(t.paired)
  }, [newest])

  const addPhone = (
    <Button variant="primary" icon={Smartphone} disabled={!sessions.data} onClick={() => setPairingSince(newest)}>
      {t.addPhone}
    </Button>
  )

  return (
    <Section title={t.browsers} description={t.browsersHelp} actions={addPhone}>
      <Loaded resource={sessions}>
        {(items) => (
          <>
            <List>
              {items.map((session) => (
                <BrowserRow key={session.id} session={session} onSignOut={() => setSigningOut(session)} />
              ))}
            </List>
            {items.length > 1 && (
              <Actions>
                <Button variant="ghost" onClick={() => setSigningOut('others')}>
                  {t.signOutOthers}
                </Button>
              </Actions>
            )}
          </>
        )}
      </Loaded>
      {pairingSince !== null && <PairingDialog onClose={() => setPairingSince(null)} />}
      {signingOut && <SignOutDialog which={signingOut} onDone={sessions.reload} onClose={() => setSigningOut(null)} />}
    </Section>
  )
}

type SignOutProps = { which: Session | 'others'; onDone(): Promise<void>; onClose(): void }

function SignOutDialog({ which, onDone, onClose }: SignOutProps): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const { offer, removeChosen } = usePhoneChannels()
  const signOut = useAction(
    async () => {
      if (which === 'others') await api.call('DELETE /sessions')
      else await api.call('DELETE /sessions/:id', { params: { id: which.id } }).catch(unlessGone)
      await removeChosen().finally(onDone)
      onClose()
    },
    { inline: true },
  )
  return (
    <Dialog
      title={which === 'others' ? t.signOutOthers : t.signOutNamed(which.label || t.otherProgram)}
      onClose={onClose}
    >
      <Form onSubmit={signOut.run} error={signOut.error}>
        <p class="muted">{t.linksEnd}</p>
        {offer}
        <Actions>
          <Button type="submit" variant="danger" busy={signOut.busy}>
            {t.signOut}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}

function BrowserRow({ session, onSignOut }: { session: Session; onSignOut(): void }): VNode {
  const t = useStrings(strings)
  const label = session.label || t.otherProgram
  const detail = (
    <>
      {t.lastUsed} <RelativeTime at={session.lastUsedAt} />
      {session.address && ` · ${session.address}`}
    </>
  )
  return (
    <Row icon={/iPhone|iPad|Android/.test(label) ? Smartphone : Monitor} title={label} detail={detail}>
      {session.current ? (
        <Badge tone="accent">{t.thisBrowser}</Badge>
      ) : (
        <Button aria-label={t.signOutNamed(label)} onClick={onSignOut}>
          {t.signOut}
        </Button>
      )}
    </Row>
  )
}
