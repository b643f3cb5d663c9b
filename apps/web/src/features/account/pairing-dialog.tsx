import './pairing-dialog.css'
import type { Reply } from '@beckon/contract'
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { useAction, useApp, useStrings } from '../../app/index.ts'
import { Button, Dialog, Flags, Notice, QrCode, RelativeTime, Spinner } from '../../ui/index.ts'
import { ShortCode } from '../sign-in/index.ts'
import { isLoopback } from '../tokens/index.ts'
import { strings } from './strings.ts'

type Pairing = Reply<'POST /pairings'>

export function PairingDialog({ onClose }: { onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api, clock } = useApp()
  const [pairing, setPairing] = useState<Pairing | null>(null)
  // Not a resource, which a reconnection would reload, replacing a code that is half typed.
  const make = useAction(() => api.call('POST /pairings').then(setPairing), { inline: true })
  useEffect(() => void make.run(), [])

  const problem = make.error ?? (pairing && pairing.expiresAt <= clock.tenSeconds.value ? t.codeExpired : null)
  const again = (
    <Button busy={make.busy} onClick={make.run}>
      {t.newCode}
    </Button>
  )
  const content = pairing ? <Codes {...pairing} /> : <Spinner />
  return (
    <Dialog title={t.addPhone} onClose={onClose}>
      {problem ? (
        <Notice tone="warning" actions={again}>
          {problem}
        </Notice>
      ) : (
        content
      )}
    </Dialog>
  )
}

function Codes({ url, shortCode, expiresAt }: Pairing): VNode {
  const t = useStrings(strings)
  return (
    <div class="pairing stack">
      {isLoopback(url) ? (
        <Notice tone="warning" title={t.loopback}>
          <Flags text={t.loopbackHelp} />
        </Notice>
      ) : (
        <>
          <p>{t.scan}</p>
          <QrCode text={url} label={t.qrCode} />
        </>
      )}
      <p>{t.orType(new URL(url).host)}</p>
      <ShortCode code={shortCode} />
      <p class="muted small">
        {t.worksOnce} <RelativeTime at={expiresAt} />
      </p>
    </div>
  )
}
