import type { Tables } from '../apps/relay/src/db/index.ts'

type Write = 'insert' | 'update' | 'delete'

/**
 * Which of the relay's features may write each table. The first owns it and may do anything; each other may do only
 * what is listed, where an upsert is an insert. Rows that go with a foreign key are not checked.
 */
const writers: Record<keyof Tables, [owner: string, others?: Record<string, Write[]>]> = {
  names: ['users', { teams: ['update', 'delete'] }],
  users: ['users'],
  sessions: ['users'],
  signOns: ['sign-in'],
  passkeys: ['users'],
  tokens: ['users', { teams: ['update'] }],
  codes: ['users', { teams: ['delete'] }],
  attempts: ['sign-in', { users: ['delete'] }],
  deviceRequests: ['tokens', { users: ['delete'] }],
  oauthClients: ['tokens', { users: ['delete'] }],
  oauthCodes: ['tokens', { users: ['delete'] }],
  oauthGrants: ['tokens'],
  memberships: ['teams'],
  settings: ['settings'],
  usage: ['quotas'],
  auditEntries: ['audit'],
  questions: ['questions'],
  recipients: ['questions', { teams: ['delete'] }],
  formerRecipients: ['questions'],
  runs: ['runs', { history: ['update', 'delete'] }],
  steps: ['runs'],
  updates: ['threads', { history: ['delete'] }],
  notes: ['threads', { history: ['delete'], questions: ['update'] }],
  attachments: ['attachments', { history: ['delete'], admin: ['delete'] }],
  attachmentChunks: ['attachments'],
  attachmentUses: ['attachments', { history: ['delete'] }],
  covers: ['routing', { teams: ['delete'] }],
  escalations: ['routing', { teams: ['insert', 'update'] }],
  channels: ['channels', { users: ['update'] }],
  telegramBots: ['telegram'],
  telegramPairings: ['telegram'],
  deliveries: ['notifications', { teams: ['delete'], audit: ['insert'] }],
  notificationSettings: ['notifications'],
  keys: ['db'],
}

const writePattern = /(?:\.(insert|update|delete)\(|\bdeleteSome\(\s*\w+,)\s*(?:\w+\.)*(\w*)/g

/** Each write in a store's source that `feature` may not make, as the end of a sentence about that store. */
export function checkWrites(feature: string | undefined, text: string): string[] {
  return [...text.matchAll(writePattern)].flatMap(([, verb = 'delete', local = '']) => {
    // A store may rename a table as it takes it, as in `{ attachmentUses: uses }`.
    const name = local in writers ? local : new RegExp(`(\\w+): ${local}(?:,| })`).exec(text)?.[1]
    const found = Object.entries(writers).find(([table]) => table === name)
    if (!found) return [`writes "${local}": name the table, so that its writers can be checked`]
    const [table, [owner, others]] = found
    const allowed = feature === owner || others?.[feature ?? '']?.some((write) => write === verb)
    return allowed ? [] : [`may not ${verb} ${table}: call ${owner}, which owns that table`]
  })
}
