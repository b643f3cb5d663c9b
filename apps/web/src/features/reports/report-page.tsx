import './report-page.css'
import type { Run, Update } from '@beckon/contract'
import { Check, MessagesSquare, SearchX } from 'lucide'
import type { VNode } from 'preact'
import {
  defineStrings,
  failedWith,
  isWorthKeeping,
  notePrefix,
  type Resource,
  useAction,
  useApp,
  useResource,
  useStrings,
} from '../../app/index.ts'
import { BackLink, Button, EmptyState, Icon, LinkButton, Loaded, RelativeTime } from '../../ui/index.ts'
import { Markdown } from '../markdown/index.ts'
import { RunNoteBox } from '../runs/index.ts'
import {
  ChangesLink,
  Counted,
  clientName,
  HostAndDirectory,
  LimitReset,
  RunLine,
  StallBadge,
  useBackHref,
  useStallHelp,
} from '../summaries/index.ts'
import type { ReportStore } from './store.ts'

const strings = defineStrings({
  en: {
    report: 'Report',
    agent: 'Agent',
    openAgent: 'Open this agent',
    task: (task: string): string => `Task: ${task}`,
    lastStep: 'Its last step:',
    earlier: 'Earlier, and still unread',
    done: 'Done',
    doneHelp: 'Done takes it out of your inbox.',
    left: 'This is no longer in your inbox.',
    draftKept: 'Your unsent note is kept with its agent.',
    view: 'View',
    missing: 'There is no such report',
    missingHelp: 'It was deleted, or it belongs to another account.',
    toInbox: 'Go to the inbox',
  },
  'zh-CN': {
    report: '报告',
    agent: '智能体',
    openAgent: '打开这个智能体',
    task: (task) => `任务：${task}`,
    lastStep: '最后一步：',
    earlier: '更早的未读报告',
    done: '完成',
    doneHelp: '点“完成”后，它会从收件箱移除。',
    left: '它已不在收件箱中。',
    draftKept: '未发送的留言已保留在该智能体下。',
    view: '查看',
    missing: '没有这份报告',
    missingHelp: '它已被删除，或属于另一个账户。',
    toInbox: '前往收件箱',
  },
})

type ReportPageProps = {
  store: ReportStore
  id: string
  /** The person has marked it done, or their reply has reached the relay. */
  onDealtWith?(): void
}

type Read = { report: Update; waits: boolean; earlier: Update[]; run: Run }

export function ReportPage({ store, id, onDealtWith }: ReportPageProps): VNode {
  const t = useStrings(strings)
  const { drafts, toast } = useApp()
  const back = useBackHref()
  const resource: Resource<Read> = useResource(
    async (api) => {
      const read = await api.call('GET /reports/:id', { params: { id } })
      return { ...read, run: await api.call('GET /runs/:id', { params: { id: read.report.runId } }) }
    },
    { reloadOn: (event) => event.type === 'reports' || (event.type === 'run' && event.id === resource.data?.run.id) },
  )
  const { report, run, waits, earlier = [] } = resource.data ?? {}
  const hasDraft = (): boolean => run !== undefined && isWorthKeeping(drafts.get(notePrefix + run.id))

  const done = useAction(async () => {
    await store.markDone([id, ...earlier.map((each) => each.id)])
    if (hasDraft()) toast(t.draftKept, { link: { label: t.view, href: `/agents/${run?.id}` } })
    onDealtWith?.()
  })

  if (failedWith(resource.error, 'not_found')) {
    return (
      <EmptyState icon={SearchX} title={t.missing} actions={<LinkButton href="/">{t.toInbox}</LinkButton>}>
        {t.missingHelp}
      </EmptyState>
    )
  }
  return (
    <article class="question report">
      <div class="question-header">
        {back && <BackLink href={back} />}
        <div class="question-source">
          <RunLine run={run ? { ...run, client: undefined } : null} fallback={run ? t.agent : ''} />
          <span class="question-label truncate">{clientName(run?.client)}</span>
        </div>
        {run && (
          <a
            class="button ghost icon-only"
            href={`/agents/${run.id}`}
            aria-label={t.openAgent}
            title={t.openAgent}
            data-key="t"
          >
            <Icon icon={MessagesSquare} />
          </a>
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard can only scroll what it can focus */}
      <div class="question-body" tabIndex={0}>
        <div class="question-column">
          <h1 class="visually-hidden">{t.report}</h1>
          <Loaded resource={resource}>{(data) => <Words {...data} />}</Loaded>
        </div>
      </div>
      {run && (
        <div class="report-dock">
          <div class="report-done">
            <p class="muted" role="status">
              {waits ? t.doneHelp : t.left}
            </p>
            {waits && (
              <Button icon={Check} busy={done.busy} decides={id} data-key="e" onClick={done.run}>
                {t.done}
              </Button>
            )}
          </div>
          {/* A note cannot answer a prompt at the terminal. */}
          {report?.stall !== 'terminal' && (
            <RunNoteBox
              runId={run.id}
              run={run}
              readUntil={report?.createdAt ?? 0}
              onSettled={() => hasDraft() || onDealtWith?.()}
            />
          )}
        </div>
      )}
    </article>
  )
}

function Words({ report, earlier, run }: Read): VNode {
  const t = useStrings(strings)
  const kind = report.stall ?? 'turn_ended'
  const help = useStallHelp(kind, report.message)
  return (
    <>
      <div class="question-status">
        <StallBadge kind={kind} />
        <RelativeTime at={report.createdAt} />
      </div>
      <div class="question-context muted small">
        {run.task && (
          <p class="truncate" dir="auto" title={run.task}>
            {t.task(run.task)}
          </p>
        )}
        <HostAndDirectory run={run} />
      </div>
      {kind !== 'lost' && kind !== 'offline' && <Markdown text={report.message} />}
      {help && <p class={kind === 'terminal' ? 'muted small' : undefined}>{help}</p>}
      {kind === 'error' && <LimitReset run={run} />}
      {kind === 'lost' && report.message && (
        <p class="muted small report-step">
          {t.lastStep} <code>{report.message}</code>
        </p>
      )}
      {kind !== 'offline' && (
        <div class="cluster">
          <ChangesLink run={run} report={report} />
          {report.changes && <Counted counts={report.changes} />}
        </div>
      )}
      {earlier.map(({ id, message, createdAt }) => (
        <section key={id} class="report-earlier stack">
          <h2 class="muted small">
            {t.earlier} · <RelativeTime at={createdAt} />
          </h2>
          <Markdown text={message} />
        </section>
      ))}
    </>
  )
}
