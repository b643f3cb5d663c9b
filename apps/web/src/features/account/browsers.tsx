import './pairing-dialog.css'
import type { Reply, Session } from '@beckon/contract'
import { Monitor, Smartphone } from 'lucide'
import type { VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { failedWith, isLoopback, type Resource, useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import {
  Actions,
  Badge,
  Button,
  Dialog,
  Flags,
  Form,
  List,
  Loaded,
  Notice,
  QrCode,
  RelativeTime,
  Row,
  Section,
  ShortCode,
  Spinner,
  SwitchRow,
} from '../../ui/index.ts'
import { strings } from './strings.ts'

const useSessions = (): Resource<Session[]> => useResource(async (api) => (await api.call('GET /sessions')).items)

export function Browsers(): VNode {
  const t = useStrings(strings)
  const sessions = useSessions()
  const [pairing, setPairing] = useState(false)
  const [signingOut, setSigningOut] = useState<Session | 'others' | null>(null)

  const addPhone = (
    <Button variant="primary" icon={Smartphone} onClick={() => setPairing(true)}>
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
      {pairing && <PairingDialog onClose={() => setPairing(false)} />}
      {signingOut && (
        <SignOutDialog which={signingOut} onChange={sessions.reload} onClose={() => setSigningOut(null)} />
      )}
    </Section>
  )
}

type SignOutProps = { which: Session | 'others'; onChange(): Promise<void>; onClose(): void }

function SignOutDialog({ which, onChange, onClose }: SignOutProps): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const { offer, removeChosen } = usePhoneChannels()
  const signOut = useAction(
    async () => {
      if (which === 'others') await api.call('DELETE /sessions')
      else await api.call('DELETE /sessions/:id', { params: { id: which.id } }).catch(unlessGone)
      await removeChosen().finally(onChange)
    },
    { inline: true, onDone: onClose },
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

type Pairing = Reply<'POST /pairings'>

export function PairingDialog({ onClose }: { onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api, clock, toast } = useApp()
  const [pairing, setPairing] = useState<Pairing | null>(null)
  // Not a resource, which a reconnection would reload, replacing a code that is half typed.
  const make = useAction(() => api.call('POST /pairings').then(setPairing), { inline: true })
  useEffect(() => void make.run(), [])

  const newest = useSessions().data?.[0]?.createdAt
  const newestAtFirst = useRef(newest)
  newestAtFirst.current ??= newest
  useEffect(() => {
    if (!newest || newest <= (newestAtFirst.current ?? newest)) return
    onClose()
    toast(t.paired)
  }, [newest])

  // A code also stops working when another is made, in any tab.
  const code = pairing && new URL(pairing.url).hash.slice(1)
  const preview = useResource(async () => code && api.call('POST /pairings/preview', { body: { code } }), {
    keys: [code],
  })
  const ended = failedWith(preview.error, 'invalid_code') || (pairing && pairing.expiresAt <= clock.tenSeconds.value)
  const problem = make.error ?? (ended && t.codeExpired)
  const again = (
    <Button busy={make.busy} onClick={make.run}>
      {t.newCode}
    </Button>
  )
  const content = pairing ? <Codes {...pairing} /> : <Spinner />
  return (
    <Dialog title={t.addPhone} onClose={onClose}>
      {problem ? (
        <Notice tone="warning" actions={again}>
          {problem}
        </Notice>
      ) : (
        content
      )}
    </Dialog>
  )
}

function Codes({ url, shortCode, expiresAt }: Pairing): VNode {
  const t = useStrings(strings)
  return (
    <div class="pairing stack">
      {isLoopback(url) ? (
        <Notice tone="warning" title={t.loopback}>
          <Flags text={t.loopbackHelp} />
        </Notice>
      ) : (
        <>
          <p>{t.scan}</p>
          <QrCode text={url} label={t.qrCode} />
        </>
      )}
      <p>{t.orType(new URL(url).host)}</p>
      <ShortCode code={shortCode} />
      <p class="muted small">
        {t.worksOnce} <RelativeTime at={expiresAt} />
      </p>
    </div>
  )
}

/** Bark, ntfy and Telegram belong to no sign-in, so a lost phone goes on getting questions until its channel is removed. */
export function usePhoneChannels(): { offer: VNode; removeChosen(): Promise<void> } {
  const t = useStrings(strings)
  const { api } = useApp()
  const [chosen, setChosen] = useState<string[]>([])
  const channels = useResource(async () =>
    (await api.call('GET /channels')).items.filter(({ kind }) => ['bark', 'ntfy', 'telegram'].includes(kind)),
  )
  const offer = (
    <Loaded resource={channels}>
      {(items) => (
        <>
          {items.length > 0 && <p>{t.phoneChannels}</p>}
          {items.length > 0 && (
            <List>
              {items.map(({ id, label, service, host }) => (
                <SwitchRow
                  key={id}
                  label={t.removeChannel(label)}
                  hint={label === service ? host : `${service} · ${host}`}
                  value={chosen.includes(id)}
                  onValue={(on) => setChosen(on ? [...chosen, id] : chosen.filter((other) => other !== id))}
                />
              ))}
            </List>
          )}
        </>
      )}
    </Loaded>
  )

  async function removeChosen(): Promise<void> {
    for (const id of chosen) await api.call('DELETE /channels/:id', { params: { id } }).catch(unlessGone)
  }
  return { offer, removeChosen }
}

/** For a removal that another tab, or an earlier try, has already made. */
function unlessGone(error: unknown): void {
  if (!failedWith(error, 'not_found')) throw error
}
