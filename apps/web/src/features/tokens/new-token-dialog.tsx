import type { NewToken } from '@beckon/contract'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useStrings } from '../../app/index.ts'
import { Actions, Button, Copyable, Dialog, Form } from '../../ui/index.ts'
import { strings } from './strings.ts'
import { TokenFields } from './token-fields.tsx'

export function NewTokenDialog({ relayUrl, onClose }: { relayUrl: string; onClose(): void }): VNode {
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
