import type { Passkey, RouteInput } from '@beckon/contract'
import { Fingerprint, Plus } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Button, List, Loaded, Notice, RelativeTime, Row, Section, SwitchRow } from '../../ui/index.ts'
import { AddDialog, EditDialog } from './dialogs.tsx'
import { strings } from './strings.ts'
import { obstacle } from './support.ts'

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
      {dialog === 'add' && <AddDialog onAdded={close} onClose={close} />}
      {dialog && dialog !== 'add' && <EditDialog passkey={dialog} onClose={close} />}
    </Section>
  )
}
