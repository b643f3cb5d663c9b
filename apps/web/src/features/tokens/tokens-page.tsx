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
  const version = useResource((api) => api.call('GET /relay')).data?.version
  const switchMode = useAction((remoteMode: boolean) => session.saveSettings({ remoteMode }))
  const switchWords = useAction((sendsWords: boolean) => session.saveSettings({ sendsWords }))

  return (
    <Page title={t.pageTitle} back="/settings">
      <Section title={t.connect}>
        <ConnectPanel full />
      </Section>
      <List>
        <SwitchRow
          label={t.remoteMode}
          hint={<Flags text={t.remoteModeHint} />}
          disabled={!settings}
          value={settings?.remoteMode ?? false}
          onValue={switchMode.run}
        />
        <SwitchRow
          label={t.sendsWords}
          hint={t.sendsWordsHint}
          disabled={!settings}
          value={settings?.sendsWords ?? false}
          onValue={switchWords.run}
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
                  <TokenRow key={token.id} token={token} relayVersion={version} onRevoked={tokens.reload} />
                ))}
              </List>
            )
          }
        </Loaded>
      </Section>
      {version && <p class="muted small">{t.relayVersion(version)}</p>}
    </Page>
  )
}

type TokenRowProps = { token: Token; relayVersion: string | undefined; onRevoked(): Promise<void> }

function TokenRow({ token, relayVersion, onRevoked }: TokenRowProps): VNode {
  const t = useStrings(strings)
  const { api, confirm, clock } = useApp()
  const { id, label, team, lastUsedAt, expiresAt, agentVersion } = token
  const behind = agentVersion && relayVersion && agentVersion.localeCompare(relayVersion, 'en', { numeric: true }) < 0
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
      {agentVersion && ` · beckon ${agentVersion}`}
      {behind && <div>{t.behindHelp}</div>}
    </>
  )
  return (
    <Row icon={KeyRound} title={label} detail={detail}>
      {team && <Badge icon={Users}>{team}</Badge>}
      {behind && <Badge tone="warning">{t.behind}</Badge>}
      {expired && <Badge tone="warning">{t.expired}</Badge>}
      <Button aria-label={t.revokeNamed(label)} decides onClick={revoke.run}>
        {t.revoke}
      </Button>
    </Row>
  )
}
