import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useResource, useStrings } from '../../app/index.ts'
import { Button, Copyable, Flags, LinkButton, Loaded } from '../../ui/index.ts'
import { isLoopback } from './loopback.ts'
import { NewTokenDialog } from './new-token-dialog.tsx'
import { strings } from './strings.ts'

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
