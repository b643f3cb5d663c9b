import type { OldAttachments } from '@beckon/contract'
import { Trash2 } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useResource, useStrings } from '../../app/index.ts'
import { Actions, Button, Dialog, LinkButton, Loaded, Notice, Select } from '../../ui/index.ts'
import { strings } from './strings.ts'

const mebibytes = (bytes: number): string => `${Number((bytes / 2 ** 20).toFixed(bytes < 10 * 2 ** 20 ? 2 : 0))} MiB`

export function QuotaNotice({ bytes, limit }: { bytes: number; limit: number }): VNode {
  const t = useStrings(strings)
  const [choosing, setChoosing] = useState(false)
  // What would pass the limit is refused, so the total stops just short of it.
  const full = bytes >= 0.99 * limit
  return (
    <>
      <Notice tone={full ? 'danger' : 'warning'} title={full ? t.full : t.nearlyFull}>
        <div class="stack">
          <p>{t.used(mebibytes(bytes), mebibytes(limit))}</p>
          <div class="cluster">
            <Button onClick={() => setChoosing(true)}>{t.makeRoom}</Button>
          </div>
        </div>
      </Notice>
      {choosing && <OldAttachmentsDialog onClose={() => setChoosing(false)} />}
    </>
  )
}

function OldAttachmentsDialog({ onClose }: { onClose(): void }): VNode {
  const t = useStrings(strings)
  const ages = useResource((api) => api.call('GET /storage/attachments'))
  return (
    <Dialog title={t.oldAttachments} onClose={onClose}>
      <Loaded resource={ages}>
        {({ items }) => <AgeChoice ages={items.filter(({ count }) => count > 0)} onClose={onClose} />}
      </Loaded>
    </Dialog>
  )
}

function AgeChoice({ ages, onClose }: { ages: OldAttachments[]; onClose(): void }): VNode {
  const t = useStrings(strings)
  const { api, confirm, toast } = useApp()
  const [days, setDays] = useState('')
  const chosen = ages.find(({ olderThanDays }) => String(olderThanDays) === days) ?? ages[0]
  const remove = useAction(
    async (olderThanDays: number) => {
      const { deleted } = await api.call('DELETE /storage/attachments', { query: { olderThanDays } })
      toast(t.deletedAttachments(deleted))
    },
    { inline: true, onDone: onClose },
  )
  async function askAndRemove({ olderThanDays, count }: OldAttachments): Promise<void> {
    const title = t.deleteAttachmentsTitle(count)
    if (await confirm({ title, body: t.oldAttachmentsBody, action: t.delete, danger: true }))
      await remove.run(olderThanDays)
  }

  if (!chosen) {
    return (
      <div class="stack">
        <p>{t.noOldAttachments}</p>
        <Actions>
          <LinkButton href="/history">{t.history}</LinkButton>
        </Actions>
      </div>
    )
  }
  const options = ages.map(({ olderThanDays, count, bytes }) => ({
    value: String(olderThanDays),
    label: t.age(olderThanDays, count, mebibytes(bytes)),
  }))
  return (
    <div class="stack">
      <p>{t.oldAttachmentsBody}</p>
      <Select label={t.olderThan} options={options} value={String(chosen.olderThanDays)} onValue={setDays} />
      {remove.error && <Notice tone="danger">{remove.error}</Notice>}
      <Actions>
        <Button variant="danger" icon={Trash2} busy={remove.busy} onClick={() => askAndRemove(chosen)}>
          {t.delete}
        </Button>
      </Actions>
    </div>
  )
}
