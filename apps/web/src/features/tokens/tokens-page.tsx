import type { Token } from '@beckon/contract'
import { KeyRound, Users } from 'lucide'
import type { VNode } from 'preact'
import { useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Badge, Button, Flags, List, Loaded, Page, RelativeTime, Row, Section, SwitchRow } from '../../ui/index.ts'
import { ConnectPanel } from './connect-panel.tsx'
import { strings } from './strings.ts'

export function TokensPage(): VNode {
  const t = useStrings(strings)
  const { session } = useApp()
  const settings = session.settings.value
  const tokens = useResource((api) => api.call('GET /tokens'))
  const switchMode = useAction((remoteMode: boolean) => session.saveSettings({ remoteMode }))

  return (
    <Page title={t.pageTitle} back="/settings">
      <ConnectPanel full />
      <List>
        <SwitchRow
          label={t.remoteMode}
          hint={<Flags text={t.remoteModeHint} />}
          disabled={!settings}
          value={settings?.remoteMode ?? false}
          onValue={switchMode.run}
        />
      </List>
      <Section title={t.tokens} description={t.tokensHelp}>
        <Loaded resource={tokens}>
          {({ items }) =>
            items.length === 0 ? (
              <p class="muted">{t.noTokens}</p>
            ) : (
              <List>
                {items.map((token) => (
                  <TokenRow key={token.id} token={token} onRevoked={tokens.reload} />
                ))}
              </List>
            )
          }
        </Loaded>
      </Section>
    </Page>
  )
}

function TokenRow({ token, onRevoked }: { token: Token; onRevoked(): Promise<void> }): VNode {
  const t = useStrings(strings)
  const { api, confirm, clock } = useApp()
  const { id, label, team, lastUsedAt, expiresAt } = token
  const expired = expiresAt !== null && expiresAt <= clock.tenSeconds.value
  const revoke = useAction(async () => {
    if (!(await confirm({ title: t.revokeNamed(label), body: t.revokeHelp, action: t.revoke, danger: true }))) return
    await api.call('DELETE /tokens/:id', { params: { id } })
    await onRevoked()
  })
  const detail = (
    <>
      {lastUsedAt === null ? (
        t.neverUsed
      ) : (
        <>
          {t.lastUsed} <RelativeTime at={lastUsedAt} />
        </>
      )}
      {expiresAt !== null && !expired && (
        <>
          {' '}
          · {t.expires} <RelativeTime at={expiresAt} />
        </>
      )}
    </>
  )
  return (
    <Row icon={KeyRound} title={label} detail={detail}>
      {team && <Badge icon={Users}>{team}</Badge>}
      {expired && <Badge tone="warning">{t.expired}</Badge>}
      <Button aria-label={t.revokeNamed(label)} onClick={revoke.run}>
        {t.revoke}
      </Button>
    </Row>
  )
}
