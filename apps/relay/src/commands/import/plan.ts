import { limits, type Settings, storableText } from '@beckon/contract'
import { distance } from 'fastest-levenshtein'
import * as z from 'zod'
import { bindAddress, listOf, network, onOrOff, readSetting, type ValueKind } from '../../config/kinds.ts'
import { isLoopbackHost, networkMatcher } from '../../platform/networks.ts'
import type { OldSettings } from './old-file.ts'

export type BarkPlan = { url: string; key?: string; icon?: string; action: 'url' | 'copy' }

export type ImportPlan = {
  /** For `config.jsonc`, under its keys. */
  relay: { host?: string; allowed_networks?: string[]; blocked_ips?: string[]; access_control?: boolean }
  settings: Partial<Settings>
  paused: boolean | undefined
  bark: BarkPlan | undefined
  outcomes: Outcome[]
  warnings: string[]
}

const text: ValueKind<string> = {
  placeholder: 'text',
  expected: `text of at most ${limits.promptText} characters`,
  schema: z
    .string()
    .refine((input) => input.length <= limits.promptText)
    .overwrite(storableText),
}

/** Out of range, it is brought into range, as the old tool does. */
const volume: ValueKind<number> = {
  placeholder: 'volume',
  expected: 'a number from 0 to 100',
  schema: z.coerce
    .string()
    .regex(/^\s*[+-]?\d+(\.\d+)?\s*$/)
    .transform((input) => Math.min(100, Math.max(0, Math.round(Number(input))))),
}

/** The old tool also opens a link that is given as the action. */
const barkAction: ValueKind<string> = {
  placeholder: 'action',
  expected: 'none, url or copy',
  schema: z
    .string()
    .overwrite((input) => input.normalize('NFKC').trim().toLowerCase())
    .regex(/^(none|url|copy|https?:\/\/.+|)$/),
}

const languageTag: ValueKind<string> = {
  placeholder: 'language',
  expected: 'auto, or a language such as en or zh-CN',
  schema: z
    .string()
    .overwrite((input) => input.trim().toLowerCase().replace('_', '-'))
    .regex(/^(auto|[a-z]{2}(-[a-z]{2,4})?|)$/),
}

const notNeeded: [section: string, keys: string[], reason: string][] = [
  ['feedback', ['auto_resubmit_timeout', 'frontend_countdown'], 'not applied: a countdown would only cost model turns'],
  ['feedback', ['timeout', 'backend_max_wait'], 'a question outlives any timeout'],
  ['notification', ['web_enabled', 'auto_request_permission'], 'turn on notifications in the app, on each device'],
  ['notification', ['mobile_optimized'], 'the app always fits the screen'],
  ['notification', ['retry_count', 'retry_delay', 'bark_timeout'], 'deliveries are retried by themselves'],
  ['notification', ['bark_url_template'], 'a notification links to its question'],
  ['web_ui', ['port'], 'the relay keeps its own port, so both can run while you move'],
  ['web_ui', ['external_base_url'], "set public_url to the relay's own address"],
  ['web_ui', ['debug'], 'see log_level'],
  ['web_ui', ['max_retries', 'retry_delay', 'http_max_retries', 'http_retry_delay'], 'agents retry by themselves'],
]

/** Decides everything and changes nothing, so a bad value stops the import before any of it is stored. */
export function planImport(old: OldSettings, file: string): ImportPlan {
  const reader = createReader(old, file)
  for (const [section, keys, reason] of notNeeded)
    reader.leave(
      keys.map((key) => `${section}.${key}`),
      reason,
    )
  const relay = planNetwork(reader)
  const settings = planSettings(reader)
  const bark = planBark(reader)
  const enabled = reader.take('notification.enabled', onOrOff, 'whether notifications are paused')
  const paused = enabled === undefined ? undefined : !enabled
  return { relay, settings, paused, bark, outcomes: reader.outcomes(), warnings: warn(relay, bark, paused) }
}

function planNetwork({ take, leave }: Reader): ImportPlan['relay'] {
  const bound = take('network_security.bind_interface', bindAddress, 'host')
  if (bound) leave(['web_ui.host'], 'bind_interface overrides it')
  const allowed = take('network_security.allowed_networks', listOf(network), 'allowed_networks')
  const switches = ['access_control_enabled', 'enable_access_control'].map((key) =>
    take(`network_security.${key}`, onOrOff, 'access_control'),
  )
  return {
    host: bound ?? take('web_ui.host', bindAddress, 'host'),
    // An empty list let nobody else in, and here it would let everyone in.
    allowed_networks: allowed?.length === 0 ? ['127.0.0.0/8', '::1'] : allowed,
    blocked_ips: take('network_security.blocked_ips', listOf(network), 'blocked_ips'),
    access_control: switches[0] ?? switches[1],
  }
}

function planSettings({ take, leave }: Reader): Partial<Settings> {
  const enabled = take('notification.sound_enabled', onOrOff, 'sound on or off')
  const muted = take('notification.sound_mute', onOrOff, 'sound on or off')
  const written = take('web_ui.language', languageTag, 'the language of notifications')
  const language = (['en', 'zh-CN'] as const).find((known) => known.toLowerCase() === written)
  if (!language) leave(['web_ui.language'], 'the app follows the browser')
  return {
    language,
    soundMuted: (muted ?? enabled) === undefined ? undefined : muted === true || enabled === false,
    soundVolume: take('notification.sound_volume', volume, 'the volume'),
    vibrate: take('notification.mobile_vibrate', onOrOff, 'vibration'),
    checkInText: take('feedback.resubmit_prompt', text, 'the text said at a check-in'),
    replySuffix: take('feedback.prompt_suffix', text, 'the text said after each reply'),
  }
}

function planBark({ take, leave }: Reader): BarkPlan | undefined {
  const names = ['url', 'device_key', 'icon', 'action'].map((name) => `notification.bark_${name}`)
  const enabled = take('notification.bark_enabled', onOrOff, 'a Bark channel')
  const [url, key, icon] = names.map((name) => take(name, text, 'a Bark channel')?.trim() || undefined)
  if (!enabled || !key) {
    leave(['notification.bark_enabled', ...names], enabled ? 'Bark had no device key' : 'Bark was off')
    return undefined
  }
  const action = take('notification.bark_action', barkAction, 'a Bark channel')
  if (action !== 'copy' && action !== 'url') leave(['notification.bark_action'], 'a tap opens the question')
  return { url: url ?? 'https://api.day.app/push', key, icon, action: action === 'copy' ? 'copy' : 'url' }
}

function warn(relay: ImportPlan['relay'], bark: BarkPlan | undefined, paused: boolean | undefined): string[] {
  const warnings: string[] = []
  if (relay.allowed_networks && relay.access_control !== false) {
    warnings.push(
      'allowed_networks may shut out a phone on mobile data. Everyone signs in anyway, so it can be emptied.',
    )
    if (!networkMatcher(relay.allowed_networks)('100.64.0.1')) warnings.push('For Tailscale, add 100.64.0.0/10 to it.')
  }
  if (relay.host && !isLoopbackHost(relay.host)) {
    warnings.push(`The relay will listen on ${relay.host}, where other machines reach it over plain HTTP.`)
  }
  if (bark?.url.toLowerCase().startsWith('http:')) {
    warnings.push('The Bark server is plain HTTP, so it is reached only once its host is in outbound_allow.')
  }
  if (paused) warnings.push('Notifications were off, so they are paused. Resume them in the app.')
  return warnings
}

type Outcome = { key: string; carried: boolean; note: string; mistyped?: true }

type Reader = {
  /** The key's value, if it has one, which then counts as carried over to `target`. */
  take<Value>(key: string, kind: ValueKind<Value>, target: string): Value | undefined
  /** Marks those of the keys that exist as not needed. */
  leave(keys: string[], reason: string): void
  /** One for each key of the file, in its order. */
  outcomes(): Outcome[]
}

function createReader(old: OldSettings, file: string): Reader {
  const decided = new Map<string, Outcome>()
  const understood = new Set<string>()

  function unknown(key: string): Outcome {
    const meant = [...understood].find((known) => !old.has(known) && distance(known, key.toLowerCase()) <= 2)
    if (!meant) return { key, carried: false, note: 'Beckon has no use for it' }
    return { key, carried: false, mistyped: true, note: `if you meant ${meant}, correct it and import again` }
  }

  return {
    take(key, kind, target) {
      understood.add(key)
      const input = old.get(key)
      if (input === undefined || input === null || input === '') {
        decided.set(key, { key, carried: false, note: 'it is empty' })
        return undefined
      }
      decided.set(key, { key, carried: true, note: target })
      const secret = key.endsWith('_key') || undefined
      return readSetting({ kind, secret }, input, () => `${file}: ${key}`)
    },
    leave(keys, reason) {
      for (const key of keys) decided.set(key, { key, carried: false, note: reason })
    },
    outcomes: () => [...old.keys()].map((key) => decided.get(key) ?? unknown(key)),
  }
}
