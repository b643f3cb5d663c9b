import { asCookie, signIn } from '../../../../tests/support/api.ts'
import { writeSettings } from '../common/settings.ts'
import { claimName, hashPassword, insertSession, insertToken, insertUser } from '../features/accounts/index.ts'

export const password = 'correct horse battery'
// Hashing is slow by design, so seeded users share one cheap hash.
const passwordHash = hashPassword(password, { N: 16, r: 8, p: 1 })

export async function seedUser({ db, clock }, name, { admin = false } = {}) {
  const hash = await passwordHash
  return db.write(async (tx) => {
    const id = await insertUser(tx, { name, passwordHash: hash, admin, now: clock.now() })
    // Remote mode and words are off until a test asks for them, and their offers are in no test's way.
    await writeSettings(tx, id, { remoteModeOffered: true, sendsWordsOffered: true })
    const secret = await insertSession(tx, { userId: id, label: '', address: null, now: clock.now() })
    return { id, password, cookie: `beckon_session=${secret}` }
  })
}

export async function seedToken({ db, clock }, user, { label = 'test', team = undefined } = {}) {
  const values = { userId: user.id, label, teamId: team?.id ?? null, now: clock.now() }
  return (await db.write((tx) => insertToken(tx, values))).token
}

export function seedTeam({ db, clock }, name, members) {
  return db.write(async (tx) => {
    const id = await claimName(tx, { name, kind: 'team', now: clock.now() })
    const rows = members.map((user, index) => ({
      teamId: id,
      userId: user.id,
      owner: index === 0,
      createdAt: clock.now(),
    }))
    await tx.orm.insert(tx.tables.memberships).values(rows)
    return { id, name }
  })
}

/** The browser that a reply has just signed in. */
export const signedInBy = (relay, reply) => asCookie(relay.url, reply.headers.getSetCookie()[0].split(';')[0])

/** Signs a seeded user in on one more browser. */
export const anotherBrowser = (relay, user) => signIn(relay.url, user.name, user.password)

/** The same, without the cost of checking a password. */
export async function signInAgain({ db, clock, url }, user) {
  const secret = await db.write((tx) =>
    insertSession(tx, { userId: user.id, label: '', address: null, now: clock.now() }),
  )
  return asCookie(url, `beckon_session=${secret}`)
}

/** The code of a one-time link. */
export const codeOf = (url) => url.split('#')[1]

/** Options for a request that reaches the relay through a proxy on its machine. */
export const from = (address, headers = {}) => ({ headers: { 'x-forwarded-for': address, ...headers } })

/** A reply in brief, such as `201` or `401 invalid_token`. */
export const outcome = ({ status, body }) => (body.error ? `${status} ${body.error.code}` : String(status))

/** How many of the requests ended in each outcome. */
export async function tally(requests) {
  const counts = {}
  for (const key of (await Promise.all(requests)).map(outcome)) counts[key] = (counts[key] ?? 0) + 1
  return counts
}

/** Every row of every table, as text. */
export function dumpDatabase({ db }) {
  return db.read(async ({ orm, tables }) => {
    const dump = {}
    for (const [name, table] of Object.entries(tables)) dump[name] = await orm.select().from(table)
    return JSON.stringify(dump)
  })
}

/** Takes every notification and sends none, for tests that need a channel only to exist. */
export const acceptingOutbound = {
  send: async () => ({ status: 200, headers: {}, body: '{"code":200}' }),
  check: async () => {},
  allows: () => true,
}
