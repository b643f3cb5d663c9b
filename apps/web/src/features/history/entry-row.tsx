import type { HistoryEntry } from '@beckon/contract'
import { CornerDownRight, Trash2 } from 'lucide'
import type { VNode } from 'preact'
import { useAction, useApp, useMe, useStrings } from '../../app/index.ts'
import { Icon, IconButton, RelativeTime } from '../../ui/index.ts'
import { useGist, VerdictLabel } from '../permission/index.ts'
import { excerpt, RunLine, StateBadge } from '../summaries/index.ts'
import { strings } from './strings.ts'

type EntryRowProps = { entry: HistoryEntry; href: string; withHost: boolean; onDeleted(): void }

export function EntryRow({ entry, href, withHost, onDeleted }: EntryRowProps): VNode {
  const t = useStrings(strings)
  const { api, confirm } = useApp()
  const me = useMe()
  const { id, label, answer, owner } = entry
  const { title, message } = useGist({ ...entry, message: entry.excerpt })
  const remove = useAction(async () => {
    if (!(await confirm({ title: t.deleteOneTitle, body: t.deleteOneBody, action: t.delete, danger: true }))) return
    await api.call('DELETE /history/:id', { params: { id } })
    onDeleted()
  })
  const said = answer && [answer.by !== me.name && answer.by, answer.excerpt].filter(Boolean).join(': ')

  return (
    <li class="history-entry">
      <a href={href}>
        <div class="history-context small muted">
          <RunLine run={entry.run} fallback={label} withHost={withHost} />
          <RelativeTime at={entry.createdAt} />
        </div>
        <p class="history-excerpt" dir="auto">
          {title && <strong>{title} </strong>}
          {excerpt(message)}
        </p>
        <div class="history-outcome small muted">
          <StateBadge question={entry} />
          {said && (
            <span class="truncate">
              <Icon icon={CornerDownRight} size={12} />{' '}
              {entry.kind === 'permission' ? <VerdictLabel label={said} /> : said}
            </span>
          )}
          {owner !== me.name && <span class="history-owner">{t.askedBy(owner)}</span>}
        </div>
      </a>
      {owner === me.name && entry.state !== 'open' && (
        <IconButton icon={Trash2} label={t.deleteOne(label)} onClick={remove.run} />
      )}
    </li>
  )
}
