import type { Question } from '@beckon/contract'
import type { VNode } from 'preact'
import { dateTimeText, defineStrings, useApp, useStrings } from '../../app/index.ts'
import { Deliveries } from '../notifications/index.ts'
import { clientName } from '../summaries/index.ts'
import { strings as questionStrings } from './strings.ts'

const strings = defineStrings({
  en: {
    label: 'Label',
    owner: 'Owner',
    project: 'Project',
    branch: 'Branch',
    client: 'Client',
    host: 'Host',
    directory: 'Directory',
    asked: 'Asked',
    seen: 'First seen',
    expires: 'Expires',
    closed: 'Closed',
    received: 'Received',
  },
  'zh-CN': {
    label: '标签',
    owner: '所有者',
    project: '项目',
    branch: '分支',
    client: '客户端',
    host: '主机',
    directory: '目录',
    asked: '提问时间',
    seen: '首次查看',
    expires: '过期时间',
    closed: '关闭时间',
    received: '收到时间',
  },
})

export function Details({ question }: { question: Question }): VNode {
  const t = useStrings(strings)
  const { checkInHelp } = useStrings(questionStrings)
  const { api, language } = useApp()
  const { run } = question
  const when = (at: number | null | undefined): string | null => (at ? dateTimeText(at, language.value) : null)
  const facts = [
    [t.label, question.label],
    [t.owner, question.recipients.length > 0 && question.owner],
    [t.project, run?.project],
    [t.branch, run?.branch],
    [t.client, clientName(run?.client)],
    [t.host, run?.host],
    [t.directory, run?.directory],
    [t.asked, when(question.createdAt)],
    [t.seen, when(question.seenAt)],
    question.closedAt ? [t.closed, when(question.closedAt)] : [t.expires, when(question.expiresAt)],
    [t.received, when(question.answer?.receivedAt)],
  ].filter(([, value]) => value)

  return (
    <>
      <dl class="facts">
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {question.state === 'open' && question.agent.checkInAt !== null && <p class="muted small">{checkInHelp}</p>}
      {!api.byLink && <Deliveries question={question} />}
    </>
  )
}
