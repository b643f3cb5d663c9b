import type { Reply } from '@beckon/contract'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useApp, useErrorText, useMe, useResource, useStrings } from '../../app/index.ts'
import { LinkButton, Notice, RelativeTime, ShortCode, SoloPage, Spinner } from '../../ui/index.ts'
import { CodeForm } from '../sign-in/index.ts'
import { strings } from './strings.ts'
import { ApprovalForm } from './token-fields.tsx'

type DeviceRequest = Reply<'POST /device/preview'> & { code: string }
type Decision = 'approved' | 'denied'

/** Where a person approves `beckon login`. */
export function DevicePage(): VNode {
  const { hash } = useApp().router.address.value
  return <DeviceFlow key={hash} linked={hash} />
}

function DeviceFlow({ linked }: { linked: string }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const errorText = useErrorText()
  const [typed, setTyped] = useState<DeviceRequest | null>(null)
  const [decision, setDecision] = useState<Decision | null>(null)
  const lookUp = async (code: string) => ({ code, ...(await api.call('POST /device/preview', { body: { code } })) })
  // A code that has been decided is a wrong one, and asking again would count as a guess.
  const fromLink = useResource(async () => (linked && !typed && !decision ? lookUp(linked) : null))
  const request = typed ?? fromLink.data

  if (decision) {
    return (
      <SoloPage title={t[decision]} description={decision === 'approved' ? t.approvedHelp : t.deniedHelp}>
        <LinkButton href="/">{t.toInbox}</LinkButton>
      </SoloPage>
    )
  }
  if (request) return <Approval request={request} onDecided={setDecision} />
  return (
    <SoloPage title={t.connect}>
      {fromLink.error ? <Notice tone="warning">{errorText(fromLink.error)}</Notice> : null}
      {request === undefined && !fromLink.error ? (
        <Spinner />
      ) : (
        <CodeForm hint={t.deviceHint} action={t.next} onSubmit={(code) => lookUp(code).then(setTyped)} />
      )}
      <LinkButton variant="ghost" href="/">
        {t.toInbox}
      </LinkButton>
    </SoloPage>
  )
}

function Approval({ request, onDecided }: { request: DeviceRequest; onDecided(decision: Decision): void }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const { code, label, address, sameAddress, createdAt } = request
  return (
    <SoloPage title={t.connect} description={t.approveHelp(useMe().name)}>
      <ShortCode code={code} />
      <Notice tone={sameAddress ? 'neutral' : 'warning'}>
        <p>
          {t.from(address)} <RelativeTime at={createdAt} />
        </p>
        {!sameAddress && <p>{t.otherAddress}</p>}
      </Notice>
      <ApprovalForm
        label={label}
        approve={(terms) =>
          api.call('POST /device/approve', { body: { code, ...terms } }).then(() => onDecided('approved'))
        }
        deny={() => api.call('POST /device/deny', { body: { code } }).then(() => onDecided('denied'))}
      />
    </SoloPage>
  )
}

/** Where an MCP client sends a person, to be let into `/mcp`. */
export function ConsentPage(): VNode {
  const t = useStrings(strings)
  const errorText = useErrorText()
  const request = String(useApp().router.address.value.query)
  const { data, error } = useResource((api) => api.call('POST /oauth/preview', { body: { request } }), {
    keys: [request],
  })
  if (data) return <Consent request={request} client={data} />
  return (
    <SoloPage title={t.connect}>
      {error ? <Notice tone="warning">{errorText(error)}</Notice> : <Spinner />}
      <LinkButton variant="ghost" href="/">
        {t.toInbox}
      </LinkButton>
    </SoloPage>
  )
}

function Consent({ request, client }: { request: string; client: Reply<'POST /oauth/preview'> }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const { name } = useMe()
  // An app's own scheme opens that app, and leaves this page standing.
  const [left, setLeft] = useState(false)
  function leave({ redirect }: { redirect: string }): void {
    setLeft(true)
    location.assign(redirect)
  }

  if (left)
    return (
      <SoloPage title={t.backToClient}>
        <LinkButton href="/">{t.toInbox}</LinkButton>
      </SoloPage>
    )
  return (
    <SoloPage title={t.connect} description={t.consentHelp(client.name, name)}>
      <Notice tone="warning" title={client.local ? t.goesToDevice : t.goesTo(new URL(client.redirectUri).host)}>
        <p>
          <code>{client.redirectUri}</code>
        </p>
        <p>{t.consentWarning}</p>
      </Notice>
      <ApprovalForm
        label={client.name}
        approve={(terms) => api.call('POST /oauth/approve', { body: { request, ...terms } }).then(leave)}
        deny={() => api.call('POST /oauth/deny', { body: { request } }).then(leave)}
      />
    </SoloPage>
  )
}
