import type { ChangeCounts, Run, Update } from '@beckon/contract'
import { FileDiff } from 'lucide'
import type { VNode } from 'preact'
import { defineStrings, useStrings } from '../../app/index.ts'
import { LinkButton } from '../../ui/index.ts'

const strings = defineStrings({
  en: {
    changes: 'Changes',
    files: (count: number): string => (count === 1 ? '1 file' : `${count.toLocaleString('en')} files`),
  },
  'zh-CN': { changes: '改动', files: (count) => `${count} 个文件` },
})

export function Counted({ counts: { files, added, removed } }: { counts: ChangeCounts }): VNode {
  return (
    <span class="counted">
      {useStrings(strings).files(files)} {added > 0 && <span class="added">+{added}</span>}{' '}
      {removed > 0 && <span class="removed">−{removed}</span>}
    </span>
  )
}

/** From a report it opens at the latest turn, if that is the report's own and changed something. */
export function ChangesLink({ run, report }: { run: Run; report?: Update }): VNode {
  const isOfTurn = report?.changes && run.stall === report.stall && (run.since ?? 0) <= report.createdAt
  const query = report ? `?report=${report.id}${isOfTurn ? '&since=turn' : ''}` : ''
  return (
    <LinkButton icon={FileDiff} href={`/agents/${run.id}/changes${query}`}>
      {useStrings(strings).changes}
    </LinkButton>
  )
}
