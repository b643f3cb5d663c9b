import * as z from 'zod'
import { limits } from './limits.ts'
import type { Routes } from './route.ts'
import { list, nonBlankText, text } from './text.ts'

export const Settings = z
  .object({
    checkInSeconds: z
      .number()
      .int()
      .min(1)
      .max(limits.questionLifeSeconds)
      .nullable()
      .describe("Lowers a client's budget, and never raises it"),
    checkInText: text(limits.promptText).nullable().describe('Said at a check-in; null for the default'),
    replySuffix: text(limits.promptText).nullable().describe('Said after each reply; null for the default'),
    quickReplies: list(nonBlankText(limits.promptText), limits.quickReplies),
    soundMuted: z.boolean(),
    soundVolume: z.number().int().min(0).max(100),
    vibrate: z.boolean(),
    language: z.enum(['en', 'zh-CN']).describe('Of text that the relay writes for this user'),
    languageChosen: z.boolean().describe('False until `language` is first set'),
    remoteMode: z.boolean().describe("Whether agents' permission prompts come through Beckon"),
    remoteModeOffered: z.boolean().describe('False until the user has switched remote mode, or declined it'),
    sendsWords: z.boolean().describe("Whether hooks also send agents' words between tools, and failed steps' output"),
    sendsWordsOffered: z.boolean().describe('False until the user has switched `sendsWords`, or declined it'),
    awaySeconds: z
      .number()
      .int()
      .min(0)
      .max(3600)
      .describe("How long after both a stall and the user's last input its notification goes. 0 tells at once"),
  })
  .meta({ id: 'Settings' })
export type Settings = z.infer<typeof Settings>

/** For what a user has never set. What hooks send is off here, since users from before it was on by default keep it so. */
export const defaultSettings: Settings = {
  checkInSeconds: null,
  checkInText: null,
  replySuffix: null,
  quickReplies: [],
  soundMuted: false,
  soundVolume: 60,
  vibrate: true,
  language: 'en',
  languageChosen: false,
  remoteMode: false,
  remoteModeOffered: false,
  sendsWords: false,
  sendsWordsOffered: false,
  awaySeconds: 60,
}

export const newUserSettings: Partial<Settings> = {
  remoteMode: true,
  remoteModeOffered: true,
  sendsWords: true,
  sendsWordsOffered: true,
}

export const AgentSettings = Settings.pick({
  checkInSeconds: true,
  checkInText: true,
  replySuffix: true,
  remoteMode: true,
  awaySeconds: true,
}).extend({ user: z.string(), tokenLabel: z.string() })
export type AgentSettings = z.infer<typeof AgentSettings>

export const settingsRoutes = {
  'GET /settings': { summary: "Read the user's settings", who: ['user'], reply: Settings },
  'PATCH /settings': {
    summary: 'Change the settings that are named',
    who: ['user'],
    body: Settings.omit({ languageChosen: true })
      .extend({ expected: Settings.pick({ quickReplies: true }).describe('Fails with `conflict` if this has changed') })
      .partial(),
    bodyBytes: limits.answerBodyBytes,
    reply: Settings,
  },
  'GET /agent': {
    summary: 'Read whose token this is, and the settings that shape a call',
    who: ['token'],
    reply: AgentSettings,
  },
  'PUT /agent/remote-mode': {
    summary: 'Switch remote mode. Turning it off withdraws open permission questions',
    who: ['token'],
    body: z.object({ on: z.boolean() }),
    reply: AgentSettings,
  },
} as const satisfies Routes
