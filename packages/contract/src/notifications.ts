import * as z from 'zod'
import { ChannelKind, channelRoutes, Problem } from './channels.ts'
import { limits } from './limits.ts'
import { items, type Routes } from './route.ts'
import { Id, Timestamp, text } from './text.ts'

export * from './channels.ts'

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }))
  } catch {
    return false
  }
}

const timeOfDay = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'must be a time such as 07:30')

export const QuietHours = z
  .object({
    start: timeOfDay,
    end: timeOfDay,
    timeZone: text(limits.label).refine(isTimeZone, 'must be a time zone such as Europe/Berlin'),
  })
  .refine(({ start, end }) => start !== end, 'must end at another time than they start')
export type QuietHours = z.infer<typeof QuietHours>

export const NotificationSettings = z
  .object({
    paused: z.boolean(),
    hideContent: z.boolean(),
    muteUpdates: z.boolean(),
    quietHours: QuietHours.nullable(),
    remindAfterMinutes: z.number().int().min(1).max(1440).nullable().describe('Null for no reminder'),
    fallbackChannelId: Id.nullable().describe('A channel that is kept for reminders'),
  })
  .meta({ id: 'NotificationSettings' })
export type NotificationSettings = z.infer<typeof NotificationSettings>

export const SavedNotificationSettings = NotificationSettings.extend({
  lastQuietHours: QuietHours.nullable().describe('The latest quiet hours, also while they are off'),
})
export type SavedNotificationSettings = z.infer<typeof SavedNotificationSettings>

export const DeliveryReason = z.enum([
  'at_desk',
  'desktop',
  'quiet_hours',
  'burst',
  'claimed',
  'agent_gone',
  'paused',
  'muted',
  'seen',
  'closed',
  'no_access',
  'not_needed',
])
export type DeliveryReason = z.infer<typeof DeliveryReason>

export const Delivery = z
  .object({
    id: z.string(),
    to: z.string().describe("The name of the channel's user or team"),
    toId: z.string(),
    kind: ChannelKind,
    label: z.string().nullable().describe("Null for another user's channel"),
    reminder: z.boolean(),
    state: z
      .enum(['queued', 'accepted', 'failed', 'skipped'])
      .describe('`accepted` is by the service, and is no proof that a device showed it'),
    reason: DeliveryReason.nullable().describe('Why it waits, or was skipped'),
    problem: Problem.nullable().describe('Of the last attempt'),
    attempts: z.number(),
    dueAt: Timestamp.nullable(),
    settledAt: Timestamp.nullable(),
    seenAt: Timestamp.nullable().describe("When the channel's user opened the question"),
  })
  .meta({ id: 'Delivery' })
export type Delivery = z.infer<typeof Delivery>

export const Reach = z.object({
  state: z.enum(['seen', 'accepted', 'queued', 'nobody']),
  reason: z.string().nullable().describe('Why nobody could be notified'),
  openHere: z
    .boolean()
    .optional()
    .describe("Whether a caller on the relay's own machine should open the question in a browser, as no app is open"),
})
export type Reach = z.infer<typeof Reach>

/** The `notification` member of a declarative Web Push. */
export const WebNotification = z.object({
  title: z.string(),
  body: z.string(),
  navigate: z.string(),
  lang: z.string(),
  tag: z.string(),
  icon: z.string().optional(),
  silent: z.boolean(),
  data: z.object({
    questionId: z.string().optional(),
    answer: z
      .object({
        buttons: z.array(z.string()).describe('Every option, or none if they do not suit buttons'),
        reply: z.string().describe('The label of the reply button'),
        failed: z.string().describe('What to say if the answer cannot be sent'),
      })
      .optional()
      .describe('Present only if the notification shows the whole question'),
  }),
})
export type WebNotification = z.infer<typeof WebNotification>

/** How long one report of using the app holds. A phone that is locked may have no time to take its report back. */
export const presenceSeconds = { desktop: 60, phone: 15 }

const Duration = z.number().int().min(0).max(1e13)

export const notificationRoutes = {
  ...channelRoutes,
  'GET /notifications/settings': {
    summary: 'Read when and how the user is notified',
    who: ['user'],
    reply: SavedNotificationSettings,
  },
  'PATCH /notifications/settings': {
    summary: 'Change the notification settings that are named',
    who: ['user'],
    body: NotificationSettings.extend({
      expected: NotificationSettings.pick({ quietHours: true }).describe('Fails with `conflict` if this has changed'),
    }).partial(),
    reply: SavedNotificationSettings,
  },
  'PUT /notifications/presence': {
    summary: `Report that the user is using the app. It holds for ${presenceSeconds.desktop} seconds, or ${presenceSeconds.phone} on a phone`,
    who: ['user'],
    body: z.object({ active: z.boolean(), phone: z.boolean().optional() }),
  },
  'PUT /agent/presence': {
    summary: "Report whether anyone is at a run's machine. It takes durations, since the two clocks may differ",
    who: ['token'],
    private: true,
    body: z.object({ runId: Id, idleMs: Duration.nullable(), lagMs: Duration, locked: z.boolean() }),
    reply: z.object({ awaySeconds: z.number(), isAway: z.boolean().describe('Whether the person has left it by now') }),
  },
  'GET /notifications/page': {
    summary: 'Read the notification that an open page should raise for a question or an update, if any',
    who: ['user'],
    query: z.object({ about: z.enum(['question', 'update']), id: Id }),
    reply: z.object({
      notification: WebNotification.nullable(),
      askAgainMs: z.number().optional().describe('Set if it is only put off, while the user is at their desk'),
    }),
  },
  'GET /notifications/icons/:grant': {
    summary: "Download an agent's icon, by the signed address in a notification",
    who: ['anyone'],
    produces: 'image/*',
  },
  'GET /questions/:id/deliveries': {
    summary: 'List what is known of each notification of a question',
    who: ['user'],
    reply: items(Delivery),
  },
  'GET /questions/:id/reach': {
    summary: 'Tell whether anyone could be notified of a question',
    who: ['token'],
    reply: Reach,
  },
} as const satisfies Routes
