import type { Reply } from '@beckon/contract'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useApp, useErrorText, useMe, useResource, useStrings } from '../../app/index.ts'
import { LinkButton, Notice, SoloPage, Spinner } from '../../ui/index.ts'
import { strings } from './strings.ts'
import { ApprovalForm } from './token-fields.tsx'

/** Where an MCP client sends a person, to be let into `/mcp`. */
export function ConsentPage(): VNode {
  const t = useStrings(strings)
  const errorText = useErrorText()
  const request = String(useApp().router.place.value.query)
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
