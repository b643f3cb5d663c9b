import { Building2 } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Actions, Button, Dialog, Form, List, Row, Section } from '../../ui/index.ts'
import { CurrentPassword } from './password-dialogs.tsx'
import { strings } from './strings.ts'

/** Shows nothing on a relay with no single sign-on. */
export function SignOnLink(): VNode | null {
  const t = useStrings(strings)
  const [asking, setAsking] = useState(false)
  const { data, reload } = useResource(async (api) => {
    const { provider } = await api.call('GET /oidc')
    return provider ? { provider, ...(await api.call('GET /me/oidc')) } : null
  })
  const { api } = useApp()
  const signOn = useAction(async () => location.assign((await api.call('POST /oidc/start')).url))
  if (!data) return null
  const { provider, linked, hasPassword, checked } = data
  const detail = linked ? (hasPassword ? t.linked : t.onlySignOn) : t.notLinked
  return (
    <Section title={t.signOn}>
      <List>
        <Row icon={Building2} title={provider} detail={detail}>
          {hasPassword && <Button onClick={() => setAsking(true)}>{linked ? t.unlink : t.link}</Button>}
        </Row>
      </List>
      {linked && !checked && (
        <>
          <p class="muted">{t.unchecked}</p>
          <div class="cluster">
            <Button busy={signOn.busy} onClick={signOn.run}>
              {t.signOnAgain}
            </Button>
          </div>
        </>
      )}
      {asking && <LinkDialog linked={linked} onChange={reload} onClose={() => setAsking(false)} />}
    </Section>
  )
}

function LinkDialog(props: { linked: boolean; onChange(): Promise<void>; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const [password, setPassword] = useState('')
  const change = useAction(
    async () => {
      if (!props.linked) return location.assign((await api.call('POST /me/oidc', { body: { password } })).url)
      await api.call('DELETE /me/oidc', { body: { password } })
      await props.onChange()
      props.onClose()
    },
    { inline: true },
  )
  return (
    <Dialog title={t.signOn} onClose={props.onClose}>
      <Form onSubmit={change.run} error={change.error}>
        <CurrentPassword value={password} onValue={setPassword} />
        <Actions>
          <Button type="submit" variant="primary" busy={change.busy}>
            {props.linked ? t.unlink : t.link}
          </Button>
        </Actions>
      </Form>
    </Dialog>
  )
}
