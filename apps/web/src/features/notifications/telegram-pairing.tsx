import type { Reply } from '@beckon/contract'
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Actions, Button, Copyable, Dialog, Form, Notice, QrCode, TextField } from '../../ui/index.ts'
import { verbatim } from './channel-fields.tsx'
import { channelStrings } from './channel-strings.ts'

type Props = { onPaired(): Promise<void>; onClose(): void }
type Pairing = Reply<'POST /telegram/pairing'>

export function PairAgainDialog(props: Props): VNode {
  return (
    <Dialog title={useStrings(channelStrings).pairAgain} onClose={props.onClose}>
      <TelegramPairing {...props} />
    </Dialog>
  )
}

export function TelegramPairing(props: Props): VNode {
  const t = useStrings(channelStrings)
  const { api } = useApp()
  const [token, setToken] = useState('')
  const [server, setServer] = useState('')
  const [pairing, setPairing] = useState<Pairing | 'ended' | null>(null)
  const start = useAction(
    () => api.call('POST /telegram/pairing', { body: { token, server: server.trim() || undefined } }).then(setPairing),
    { inline: true },
  )

  if (pairing && pairing !== 'ended') return <Code {...props} pairing={pairing} onEnded={() => setPairing('ended')} />
  return (
    <Form onSubmit={start.run} error={start.error}>
      {pairing ? <Notice tone="warning">{t.codeEnded}</Notice> : <p class="muted">{t.telegramIntro}</p>}
      <TextField label={t.botToken} hint={t.botTokenHelp} required {...verbatim} value={token} onValue={setToken} />
      <details class="channel-more">
        <summary>{t.more}</summary>
        <TextField
          label={t.botServer}
          hint={t.botServerHelp}
          placeholder="https://api.telegram.org"
          {...verbatim}
          value={server}
          onValue={setServer}
        />
      </details>
      <Actions>
        <Button variant="primary" type="submit" busy={start.busy}>
          {t.getCode}
        </Button>
      </Actions>
    </Form>
  )
}

function Code({ pairing, onPaired, onEnded, onClose }: Props & { pairing: Pairing; onEnded(): void }): VNode {
  const t = useStrings(channelStrings)
  const { clock, toast } = useApp()
  const { data } = useResource((api) => api.call('GET /telegram/pairing'), {
    reloadOn: ({ type }) => type === 'channels',
  })
  const account = data?.id === pairing.id ? data.account : null
  const ended = (data !== undefined && data.id !== pairing.id) || pairing.expiresAt <= clock.tenSeconds.value
  useEffect(() => {
    if (account) {
      void onPaired()
      onClose()
      toast(t.paired(account))
    } else if (ended) onEnded()
  }, [account, ended])

  return (
    <div class="telegram-code stack">
      <p>{t.scanCode}</p>
      <QrCode text={pairing.url} label={t.codeImage} />
      <a class="button primary" href={pairing.url} target="_blank" rel="noreferrer">
        {t.openTelegram}
      </a>
      <p>{t.orSend(pairing.bot)}</p>
      <Copyable text={`/start ${pairing.code}`} />
      <p class="muted small">{t.codeWarning}</p>
    </div>
  )
}
