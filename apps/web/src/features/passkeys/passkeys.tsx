import type { Passkey, RouteInput } from '@beckon/contract'
import { limits } from '@beckon/contract/limits'
import { Fingerprint, Plus } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import {
  type Api,
  loadPasskey,
  useAction,
  useApp,
  useConfirmSignOut,
  useResource,
  useStrings,
} from '../../app/index.ts'
import {
  Actions,
  Button,
  Dialog,
  Form,
  List,
  Loaded,
  Notice,
  RelativeTime,
  Row,
  Section,
  SwitchRow,
  TextField,
} from '../../ui/index.ts'
import { strings } from './strings.ts'

const worksHere = ({ origin }: Passkey): boolean => origin === location.origin

export function Passkeys(): VNode {
  const t = useStrings(strings)
  const { api, session } = useApp()
  const passkeys = useResource(() => api.call('GET /me/passkeys'))
  const [dialog, setDialog] = useState<Passkey | 'add' | null>(null)
  const change = useAction(async (body: RouteInput<'PATCH /me/requirements'>['body']) => {
    await api.call('PATCH /me/requirements', { body })
    await Promise.all([passkeys.reload(), session.refresh()])
  })
  function close(): void {
    setDialog(null)
    void passkeys.reload()
  }
  function detail(passkey: Passkey): VNode | string {
    if (!worksHere(passkey)) return t.elsewhere(passkey.origin)
    return (
      <>
        {passkey.lastUsedAt ? t.lastUsed : t.addedAt} <RelativeTime at={passkey.lastUsedAt ?? passkey.createdAt} />
      </>
    )
  }
  const blocked = obstacle()
  const add = (
    <Button icon={Plus} onClick={() => setDialog('add')}>
      {t.add}
    </Button>
  )

  return (
    <Section title={t.passkeys} description={t.help} actions={blocked ? undefined : add}>
      {blocked && <Notice title={t.unavailable}>{t.obstacles[blocked]}</Notice>}
      <Loaded resource={passkeys}>
        {({ items, ...required }) =>
          items.length > 0 && (
            <>
              <List>
                {items.map((each) => (
                  <Row
                    key={each.id}
                    icon={Fingerprint}
                    title={each.name}
                    detail={detail(each)}
                    onClick={() => setDialog(each)}
                  />
                ))}
              </List>
              <List>
                {(['passkeyToSignIn', 'passkeyToApprove'] as const).map((key) => (
                  <SwitchRow
                    key={key}
                    {...t[key]}
                    value={required[key]}
                    disabled={!items.some(worksHere)}
                    onValue={(on) => change.run({ [key]: on })}
                  />
                ))}
              </List>
              <p class="muted small">{t.caution(location.host)}</p>
            </>
          )
        }
      </Loaded>
      {dialog === 'add' && <AddDialog onAdded={passkeys.reload} onClose={close} />}
      {dialog && dialog !== 'add' && <EditDialog passkey={dialog} onClose={close} />}
    </Section>
  )
}

function AddDialog({ onAdded, onClose }: { onAdded(): void; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api, toast } = useApp()
  const { data } = useResource(() => api.call('GET /me/passkeys'))
  const [name, setName] = useState('')
  const [password, setPassword] = useState('')
  const add = useAction(
    async () => {
      await addPasskey(api, { name, password })
      onAdded()
      toast(t.added)
    },
    { inline: true, onDone: onClose },
  )
  return (
    <Dialog title={t.add} onClose={onClose}>
      <Form onSubmit={add.run} error={add.error}>
        {(data?.passkeyToSignIn || data?.passkeyToApprove) && <p class="muted">{t.presentFirst}</p>}
        <TextField label={t.name} hint={t.nameHint} maxLength={limits.label} value={name} onValue={setName} />
        {data?.needsPassword && (
          <TextField
            label={t.password}
            type="password"
            autocomplete="current-password"
            required
            value={password}
            onValue={setPassword}
          />
        )}
        <Actions>
          <Button type="submit" variant="primary" busy={add.busy} disabled={!data}>
            {t.create}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}

function EditDialog({ passkey, onClose }: { passkey: Passkey; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const [name, setName] = useState(passkey.name)
  const params = { id: passkey.id }
  const change = useAction((request: () => Promise<void>) => request(), { inline: true, onDone: onClose })
  const rename = () => api.call('PATCH /me/passkeys/:id', { params, body: { name } })
  const remove = () => api.call('DELETE /me/passkeys/:id', { params })
  return (
    <Dialog title={passkey.name} onClose={onClose}>
      <Form onSubmit={() => change.run(rename)} error={change.error}>
        <TextField label={t.name} maxLength={limits.label} required value={name} onValue={setName} />
        <Actions>
          <Button variant="danger" disabled={change.busy} onClick={() => change.run(remove)}>
            {t.remove}
          </Button>
          <Button type="submit" variant="primary" busy={change.busy}>
            {t.save}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}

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
      {state === 'adding' && (
        <AddDialog onAdded={close} onClose={() => setState((now) => (now === 'adding' ? 'offered' : now))} />
      )}
    </>
  )
}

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

/** Why this page cannot use passkeys, if it cannot. */
function obstacle(): 'loopback' | 'bareAddress' | 'plainHttp' | 'browser' | undefined {
  const { hostname } = location
  if (hostname === '127.0.0.1' || hostname === '[::1]') return 'loopback'
  if (/^[\d.]+$|^\[/.test(hostname)) return 'bareAddress'
  if (!isSecureContext) return 'plainHttp'
  return 'PublicKeyCredential' in window ? undefined : 'browser'
}

async function addPasskey(api: Api, { name, password }: { name?: string; password?: string }): Promise<void> {
  const { createPasskey } = await loadPasskey()
  const made = await createPasskey(await api.call('POST /me/passkeys/options', { body: { password } }))
  await api.call('POST /me/passkeys', { body: { ...made, name } })
}
