import type { RequestListener } from 'node:http'
import { apiBase } from '@beckon/contract'
import { getRequestListener } from '@hono/node-server'
import { Hono } from 'hono'
import { mountAudit } from './common/audit.ts'
import { mountEvents } from './common/events.ts'
import { mountQuotas } from './common/quotas.ts'
import { mountSettings } from './common/settings.ts'
import { mountAnswerLinks, mountSignIn } from './features/accounts/index.ts'
import { mountAdmin } from './features/admin/index.ts'
import { mountAttachments } from './features/attachments/index.ts'
import { mountChanges } from './features/changes/index.ts'
import { mountHistory, mountRetention } from './features/history/index.ts'
import { mountLaunches } from './features/launches/index.ts'
import { mountMcp } from './features/mcp/index.ts'
import { mountNotify } from './features/notify/index.ts'
import { mountQuestions } from './features/questions/index.ts'
import { mountRuns } from './features/runs/index.ts'
import { mountSteering } from './features/steering/index.ts'
import { mountInvitations, mountRouting, mountTeams } from './features/teams/index.ts'
import { mountDeviceFlow, mountOAuth, mountTokens } from './features/tokens/index.ts'
import { RelayError } from './platform/errors.ts'
import { createLifecycle } from './platform/lifecycle.ts'
import type { AppDeps, Platform } from './platform/platform.ts'
import { createRouter } from './platform/router.ts'
import { errorReply } from './server/error-reply.ts'
import { assignRequestId, mountOperations } from './server/operations.ts'
import { mountAgentPackage, mountRelayInfo } from './server/relay-info.ts'
import { createWebApp } from './server/web-app.ts'

export type App = {
  listener: RequestListener
  /** All that is served, such as `GET /healthz`. */
  routes: string[]
  /** Releases held requests and ends background work. The database stays open for requests still under way. */
  stop(): Promise<void>
}

export async function createApp(deps: AppDeps): Promise<App> {
  const http = new Hono()
  const platform: Platform = { ...deps, http, router: createRouter(http, deps), lifecycle: createLifecycle(deps) }

  // First, since its middleware must wrap every route.
  const health = await mountOperations(platform)
  mountRelayInfo(platform)
  mountAgentPackage(platform)

  // Each feature is given the ones before it that it calls.
  const quotas = mountQuotas(platform)
  const settings = mountSettings(platform)
  const signIn = await mountSignIn(platform)
  const answerLinks = await mountAnswerLinks(platform)
  await mountAudit(platform)
  mountEvents(platform, { quotas })

  mountAttachments(platform, { quotas })
  const runs = mountRuns(platform, { quotas })
  const questions = mountQuestions(platform, { quotas, runs, settings })
  const { updates, reports, threads } = mountSteering(platform, { quotas, settings, runs, questions })
  const machines = mountLaunches(platform, { quotas })
  mountChanges(platform, { quotas, machines })

  const reviews = mountRouting(platform, { questions })
  mountTeams(platform, { reviews, signIn })
  mountInvitations(platform, { signIn })
  await mountNotify(platform, { settings, runs, questions, updates, reports, threads, answerLinks })

  mountTokens(platform, { questions })
  mountDeviceFlow(platform, { signIn })
  const oauth = mountOAuth(platform, { signIn, questions })
  await mountMcp(platform, { quotas, oauth })

  mountHistory(platform, { quotas })
  mountRetention(platform)
  mountAdmin(platform, { signIn, questions, reviews })

  // No catch-all route and no standing middleware: Hono runs a lone handler directly, which is faster and holds less.
  const serveWebApp = await createWebApp(platform)
  http.notFound((context) => {
    const { method, path } = context.req
    const message = `There is no route ${method} ${path}. ${apiBase}/openapi.json lists them.`
    return serveWebApp(context) ?? errorReply(new RelayError('not_found', message), context, deps.log)
  })
  http.onError((error, context) => {
    health.noteFailure(error)
    return errorReply(error, context, deps.log)
  })

  const listener = getRequestListener(http.fetch)
  return {
    listener(incoming, outgoing) {
      assignRequestId(outgoing)
      listener(incoming, outgoing)
    },
    routes: http.routes.map(({ method, path }) => `${method} ${path}`),
    stop: platform.lifecycle.stop,
  }
}
