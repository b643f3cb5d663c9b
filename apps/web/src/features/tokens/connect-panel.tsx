import type { NewToken } from '@beckon/contract'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { isLoopback, useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Actions, Button, Copyable, Dialog, Flags, Form, LinkButton, Loaded } from '../../ui/index.ts'
import { strings } from './strings.ts'
import { TokenFields } from './token-fields.tsx'

/** `full` adds what a first-time user can do without. */
export function ConnectPanel({ full = false }: { full?: boolean }): VNode {
  const t = useStrings(strings)
  const [byHand, setByHand] = useState(false)
  const relay = useResource(async (api) => {
    const { publicUrl, version } = await api.call('GET /relay')
    return { url: publicUrl ?? location.origin, version }
  })

  return (
    <div class="stack">
      <p class="muted small">{t.connectHelp}</p>
      <Loaded resource={relay}>
        {({ url, version }) => (
          <>
            {/* npm 12 refuses a tarball's URL without the flag, and npx runs a stale copy without the version. */}
            <Copyable
              text={`npx -y --allow-remote=all "${url}/beckon.tgz#${version}" login ${url} --setup --hooks`}
              label={t.copyCommand}
            />
            <p class="muted small">
              <Flags text={t.connectThen} />
            </p>
            {isLoopback(url) && (
              <p class="muted small">
                <Flags text={t.loopback} />
              </p>
            )}
            <div class="cluster">
              <LinkButton href="/device">{t.enterCode}</LinkButton>
              <Button onClick={() => setByHand(true)}>{t.byHand}</Button>
            </div>
            {full && (
              <>
                <p class="muted small">
                  <Flags text={t.install} />
                </p>
                <Copyable text={`npm install -g --allow-remote=all ${url}/beckon.tgz`} />
              </>
            )}
            {byHand && <NewTokenDialog relayUrl={url} onClose={() => setByHand(false)} />}
          </>
        )}
      </Loaded>
    </div>
  )
}

function NewTokenDialog({ relayUrl, onClose }: { relayUrl: string; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api } = useApp()
  const [body, setBody] = useState<NewToken>({})
  const [token, setToken] = useState<string | null>(null)
  const create = useAction(async () => setToken((await api.call('POST /tokens', { body })).token), { inline: true })

  return (
    <Dialog title={t.newToken} onClose={onClose}>
      {token ? (
        <>
          <p>{t.shownOnce}</p>
          <Copyable text={token} label={t.copyToken} />
          <p class="muted small">{t.forCommand}</p>
          <Copyable text={`export BECKON_URL=${relayUrl}\nexport BECKON_TOKEN=${token}`} />
          <p class="muted small">{t.forHttp}</p>
          <Copyable text={`${relayUrl}/mcp`} />
          <Copyable text={`Authorization: Bearer ${token}`} />
          <Actions>
            <Button variant="primary" decides onClick={onClose}>
              {t.done}
            </Button>
          </Actions>
        </>
      ) : (
        <Form onSubmit={create.run} error={create.error}>
          <TokenFields value={body} onValue={setBody} />
          <Actions>
            <Button type="submit" variant="primary" busy={create.busy}>
              {t.createToken}
            </Button>
          </Actions>
        </Form>
      )}
    </Dialog>
  )
}
