import { version } from '@beckon/contract'
import { routePath } from 'hono/route'
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client'
import type { Tx } from '../db/index.ts'
import { notificationFigures } from '../features/notify/index.ts'
import { countAllOpen } from '../features/questions/index.ts'
import { RelayError } from '../platform/errors.ts'
import { hashSecret } from '../platform/ids.ts'
import type { Platform } from '../platform/platform.ts'

export function mountMetrics({ http, db, clock }: Platform, token: string): void {
  const registry = new Registry()
  const metric = (name: string, help: string) => ({ name: `beckon_${name}`, help, registers: [registry] })
  collectDefaultMetrics({ register: registry })
  new Gauge({ ...metric('build_info', 'The running version'), labelNames: ['version'] }).set({ version }, 1)
  const databaseUp = new Gauge(metric('database_up', 'Whether the database answered this scrape'))
  const deaf = new Gauge(metric('wakeups_lost', 'Whether LISTEN/NOTIFY is failing, which slows news between replicas'))
  const open = new Gauge(metric('open_questions', 'Open questions, on all replicas together'))
  const queued = new Gauge(metric('deliveries_queued', 'Deliveries that wait to be sent or tried again'))
  const late = new Gauge(metric('deliveries_oldest_due_seconds', 'How long the oldest due delivery has waited'))
  const failing = new Gauge(metric('channels_failing', 'Channels whose last delivery failed'))
  const active = new Gauge(metric('http_requests_active', 'Requests with no reply yet, which are mostly long-polls'))
  const requests = new Counter({
    ...metric('http_requests_total', 'Requests that were answered'),
    labelNames: ['method', 'route', 'status'],
  })
  const duration = new Histogram({
    ...metric('http_request_duration_seconds', "Time until the reply began, with a long-poll's wait"),
    labelNames: ['method', 'route'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
  })

  async function readFigures(tx: Tx): Promise<void> {
    open.set(await countAllOpen(tx))
    const figures = await notificationFigures(tx, clock.now())
    queued.set(figures.queued)
    late.set(figures.oldestDueSeconds)
    failing.set(figures.failingChannels)
  }

  // Comparing hashes keeps the time that a comparison takes from telling anything about the token.
  const tokenHash = hashSecret(token)
  http.get('/metrics', async (context) => {
    const [, sent = ''] = /^Bearer\s+(.*)$/i.exec(context.req.header('authorization') ?? '') ?? []
    if (hashSecret(sent) !== tokenHash) {
      throw new RelayError('unauthenticated', 'Send the metrics_token as "Authorization: Bearer <token>".')
    }
    deaf.set(db.wakeups.deaf ? 1 : 0)
    // The other figures matter most just when the database is away.
    databaseUp.set(
      await db.read(readFigures).then(
        () => 1,
        () => 0,
      ),
    )
    return context.text(await registry.metrics(), 200, { 'Content-Type': registry.contentType })
  })

  http.use(async (context, next) => {
    const stopTimer = duration.startTimer()
    active.inc()
    await next().finally(() => active.dec())
    const labels = { method: context.req.method, route: routePath(context) }
    stopTimer(labels)
    requests.inc({ ...labels, status: context.res.status })
  })
}
