import {
  bindAddress,
  directory,
  givenText,
  issuerUrl,
  listOf,
  network,
  oneOf,
  onOrOff,
  origin,
  outboundHost,
  postgresUrl,
  proxyUrl,
  secretText,
  type ValueKind,
  wholeNumber,
} from './kinds.ts'

type Setting<Value = unknown> = {
  group: 'Server' | 'Storage' | 'Network rules' | 'Single sign-on' | 'Retention' | 'Logs and metrics'
  kind: ValueKind<Value>
  default: Value
  about: string
  /** Shown in the starter file, where the default would teach nothing. */
  example?: Value
  secret?: true
}

function setting<Value>(definition: Setting<Value>): Setting<Value> {
  return definition
}

function optional<Value>(definition: Omit<Setting<Value>, 'default'>): Setting<Value | null> {
  return { ...definition, default: null }
}

const days = wholeNumber('days', 0, 36_500)

/** The one description of the settings. Flags, variables, file keys, the JSON Schema and the reference come from it. */
const settings = {
  host: setting({
    group: 'Server',
    kind: bindAddress,
    default: '127.0.0.1',
    about: 'The address to listen on. 0.0.0.0 is every IPv4 interface, and :: every interface.',
  }),
  port: setting({
    group: 'Server',
    kind: wholeNumber('port', 0, 65_535),
    default: 7337,
    about: 'The port to listen on. 0 takes any free one.',
  }),
  publicUrl: optional({
    group: 'Server',
    kind: origin,
    example: 'https://beckon.example',
    about: 'The address that people open and notifications link to.',
  }),
  quotas: setting({
    group: 'Server',
    kind: onOrOff,
    default: true,
    about: 'Whether rate and count limits apply. Turn them off only for benchmarks.',
  }),
  openBrowser: setting({
    group: 'Server',
    kind: onOrOff,
    default: true,
    about: "Whether a question opens in this machine's browser when nobody can be notified.",
  }),

  dataDir: setting({
    group: 'Storage',
    kind: directory,
    default: 'data',
    example: '/var/lib/beckon',
    about: 'Where the SQLite database and automatic backups go.',
  }),
  databaseUrl: optional({
    group: 'Storage',
    kind: postgresUrl,
    example: 'postgres://beckon:password@127.0.0.1:5432/beckon',
    secret: true,
    about: 'A PostgreSQL database to use in place of SQLite.',
  }),

  allowedNetworks: setting({
    group: 'Network rules',
    kind: listOf(network),
    default: [],
    example: ['127.0.0.0/8', '::1', '192.168.0.0/16'],
    about: 'If not empty, only these networks may connect. This can shut out a phone on mobile data.',
  }),
  blockedIps: setting({
    group: 'Network rules',
    kind: listOf(network),
    default: [],
    example: ['203.0.113.7'],
    about: 'Addresses and networks that are refused, even inside an allowed network.',
  }),
  accessControl: setting({
    group: 'Network rules',
    kind: onOrOff,
    default: true,
    about: 'Whether allowed_networks and blocked_ips apply. Signing in is needed either way.',
  }),
  trustedProxies: setting({
    group: 'Network rules',
    kind: listOf(network),
    default: ['127.0.0.0/8', '::1'],
    about: 'The proxies whose X-Forwarded-For, X-Forwarded-Proto and X-Forwarded-Host the relay believes.',
  }),
  outboundAllow: setting({
    group: 'Network rules',
    kind: listOf(outboundHost),
    default: [],
    example: ['ntfy.internal'],
    about: 'Private hosts, plain HTTP hosts and other push services that channels may reach.',
  }),
  outboundProxy: optional({
    group: 'Network rules',
    kind: proxyUrl,
    example: 'http://127.0.0.1:7890',
    secret: true,
    about: 'An HTTP, HTTPS or SOCKS5 proxy for notifications. HTTPS_PROXY is not read.',
  }),

  oidcIssuer: optional({
    group: 'Single sign-on',
    kind: issuerUrl,
    example: 'https://accounts.google.com',
    about: "An OpenID Connect provider. Its redirect is the relay's address, followed by /sso.",
  }),
  oidcClientId: optional({
    group: 'Single sign-on',
    kind: givenText,
    example: 'beckon',
    about: 'The client id that the provider gave the relay.',
  }),
  oidcClientSecret: optional({
    group: 'Single sign-on',
    kind: givenText,
    example: 'from the provider',
    secret: true,
    about: 'The client secret, if there is one.',
  }),
  oidcSignUp: setting({
    group: 'Single sign-on',
    kind: onOrOff,
    default: false,
    about: "Whether the provider's users get an account without an invitation.",
  }),

  keepHistoryDays: setting({
    group: 'Retention',
    kind: days,
    default: 0,
    about: 'Days to keep closed questions and ended runs. 0 is for ever.',
  }),
  keepImagesDays: setting({
    group: 'Retention',
    kind: days,
    default: 0,
    about: 'Days to keep images and files in history. 0 is as long as the history.',
  }),
  keepUnusedUploadsDays: setting({
    group: 'Retention',
    kind: days,
    default: 7,
    about: 'Days to keep uploads that were never sent. 0 is as long as other files.',
  }),
  keepDeliveriesDays: setting({
    group: 'Retention',
    kind: days,
    default: 30,
    about: 'Days to keep records of notifications that are not part of history, such as summaries. 0 is for ever.',
  }),
  keepAuditDays: setting({
    group: 'Retention',
    kind: days,
    default: 0,
    about: 'Days to keep the audit log. 0 is for ever.',
  }),

  logLevel: setting({
    group: 'Logs and metrics',
    kind: oneOf('level', ['debug', 'info', 'warn', 'error', 'silent']),
    default: 'info',
    about: 'debug, info, warn, error or silent. debug logs every request.',
  }),
  logFormat: setting({
    group: 'Logs and metrics',
    kind: oneOf('format', ['auto', 'json', 'text']),
    default: 'auto',
    about: 'json or text. auto is text on a terminal, and json elsewhere.',
  }),
  metricsToken: optional({
    group: 'Logs and metrics',
    kind: secretText,
    // It is no valid token, or every relay that merely uncommented it would share it.
    example: 'the output of: openssl rand -hex 32',
    secret: true,
    about: 'Opens /metrics to requests that send this as their bearer token.',
  }),
}

export type SettingName = keyof typeof settings

export type RelayConfig = { [Name in SettingName]: (typeof settings)[Name]['default'] }

export type NamedSetting = Setting & { name: SettingName; key: string; flag: string; variable: string }

/** Each setting with its three spellings, such as `public_url`, `--public-url` and `BECKON_PUBLIC_URL`. */
export const settingList: NamedSetting[] = Object.entries(settings).map(([name, definition]) => {
  const key = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
  const spellings = { key, flag: `--${key.replaceAll('_', '-')}`, variable: `BECKON_${key.toUpperCase()}` }
  // Object.entries widens the keys to string.
  return { ...definition, ...spellings, name: name as SettingName }
})

/** Builds a config from one value for each setting, which must come from that setting's kind or default. */
export function configFrom(valueFor: (setting: NamedSetting) => unknown): RelayConfig {
  return Object.fromEntries(settingList.map((setting) => [setting.name, valueFor(setting)])) as RelayConfig
}

export const defaultConfig: RelayConfig = configFrom((setting) => setting.default)
