import type { Routes } from './route.ts'

/**
 * The named events of `GET /events`. Each only says what to read again, so access is decided in one place
 * and a lost event costs nothing but time.
 */
export type RelayEvent =
  | { type: 'hello' | 'ping'; now: number }
  /** It was asked or changed, or it may no longer be seen. */
  | { type: 'question'; id: string }
  /** It began or ended, or its thread changed. */
  | { type: 'run'; id: string }
  | { type: 'update'; id: string; runId: string }
  /** A report came to the inbox, or left it. */
  | { type: 'reports' }
  /** A launcher came, went, or changed its folders or clients. */
  | { type: 'machines' }
  /** It was requested, started, failed or was deleted. */
  | { type: 'launch'; id: string }
  /** A question's deliveries changed. */
  | { type: 'deliveries'; id: string }
  | { type: 'channels' | 'settings' }
  /** For admins: the audit log has a new entry, so users and invitations may have changed too. */
  | { type: 'audit' }
  /** Events may have been missed, or the user's account or teams changed: read everything again. */
  | { type: 'resync' }

export const pingSeconds = 20

export const eventRoutes = {
  'GET /events': {
    summary: 'Server-sent events that name what changed for the user',
    who: ['user'],
    produces: 'text/event-stream',
  },
} as const satisfies Routes
