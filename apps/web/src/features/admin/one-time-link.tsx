import type { VNode } from 'preact'
import { useStrings } from '../../app/index.ts'
import { Actions, Button, Copyable, Notice } from '../../ui/index.ts'
import { isLoopback } from '../tokens/index.ts'
import { strings } from './strings.ts'

export function OneTimeLink({ url, help, onDone }: { url: string; help: string; onDone(): void }): VNode {
  const t = useStrings(strings)
  return (
    <>
      <p>{help}</p>
      <Copyable text={url} label={t.copyLink} />
      {isLoopback(url) && <Notice tone="warning">{t.loopback}</Notice>}
      <Actions>
        <Button variant="primary" decides onClick={onDone}>
          {t.done}
        </Button>
      </Actions>
    </>
  )
}
