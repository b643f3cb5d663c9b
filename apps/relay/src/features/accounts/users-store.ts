import { type Me, Name } from '@beckon/contract'
import { and, eq, getTableColumns, isNull, ne, type SQL } from 'drizzle-orm'
import type { Row, Tx } from '../../db/index.ts'
import { RelayError } from '../../platform/errors.ts'
import { newId } from '../../platform/ids.ts'

/** Names match whatever their case, Unicode form or surrounding spaces. Upper case comes first to fold ß and ς. */
export function nameKey(name: string): string {
  return name.normalize('NFKC').trim().toUpperCase().toLowerCase()
}

/** Takes a name for a new user or team, and gives its id. */
export async function claimName(
  { orm, tables: { names } }: Tx,
  wanted: { name: string; kind: 'user' | 'team'; now: number },
): Promise<string> {
  const { data: name, error } = Name.safeParse(wanted.name)
  if (error) throw new RelayError('invalid_request', `The name ${error.issues[0]?.message}. Choose another.`)
  const values = { id: newId(wanted.now), key: nameKey(name), name, kind: wanted.kind }
  const [row] = await orm.insert(names).values(values).onConflictDoNothing().returning()
  if (!row) throw new RelayError('name_taken', `A user or team is already called "${name}". Choose another name.`)
  return row.id
}

export async function findName({ orm, tables: { names } }: Tx, name: string): Promise<Row<'names'> | undefined> {
  const [row] = await orm
    .select()
    .from(names)
    .where(eq(names.key, nameKey(name)))
  return row
}

export type UserRow = Row<'users'> & { name: string }

export async function insertUser(
  tx: Tx,
  { name, now, ...values }: { name: string; passwordHash: string | null; admin: boolean; now: number },
): Promise<string> {
  const id = await claimName(tx, { name, kind: 'user', now })
  await tx.orm.insert(tx.tables.users).values({ ...values, id, createdAt: now })
  return id
}

/** The stand-in owner of the questions that teams keep from deleted users. It is in no list, and cannot sign in. */
export const deletedUsersId = 'deleted-users'

export async function insertDeletedUsers({ orm, tables: { names, users } }: Tx): Promise<void> {
  const id = deletedUsersId
  // Real keys are lower case, so this one cannot collide with a name or be looked up.
  await orm.insert(names).values({ id, key: 'DELETED', name: 'deleted users', kind: 'user' }).onConflictDoNothing()
  await orm.insert(users).values({ id, admin: false, createdAt: 0, disabledAt: 0 }).onConflictDoNothing()
}

export async function listUsers({ orm, tables: { users, names } }: Tx, where?: SQL): Promise<UserRow[]> {
  return orm
    .select({ ...getTableColumns(users), name: names.name })
    .from(users)
    .innerJoin(names, eq(names.id, users.id))
    .where(and(ne(users.id, deletedUsersId), where))
    .orderBy(names.key)
}

/** What it takes to check a user's password. */
export type Account = Pick<
  UserRow,
  'name' | 'admin' | 'passwordHash' | 'disabledAt' | 'passkeyToSignIn' | 'passkeyToApprove'
>

/** `up` calls this before it migrates, so it reads only the columns of format 2. */
export async function listAccounts({ orm, tables: { users, names } }: Tx): Promise<Account[]> {
  const { admin, passwordHash, disabledAt, passkeyToSignIn, passkeyToApprove } = users
  return orm
    .select({ name: names.name, admin, passwordHash, disabledAt, passkeyToSignIn, passkeyToApprove })
    .from(users)
    .innerJoin(names, eq(names.id, users.id))
    .where(ne(users.id, deletedUsersId))
    .orderBy(names.key)
}

export async function findUser(tx: Tx, id: string): Promise<UserRow | undefined> {
  return (await listUsers(tx, eq(tx.tables.users.id, id)))[0]
}

export async function findUserByName(tx: Tx, name: string): Promise<UserRow | undefined> {
  return (await listUsers(tx, eq(tx.tables.names.key, nameKey(name))))[0]
}

export async function findUserByIdentity(tx: Tx, identity: string): Promise<UserRow | undefined> {
  return (await listUsers(tx, eq(tx.tables.users.identity, identity)))[0]
}

/** The user whom this identity signed in until their password was reset. */
export async function findUnlinkedUser(tx: Tx, identity: string): Promise<UserRow | undefined> {
  return (await listUsers(tx, eq(tx.tables.users.formerIdentity, identity)))[0]
}

export async function updateUser(
  { orm, tables: { users } }: Tx,
  id: string,
  change: Partial<Row<'users'>>,
): Promise<void> {
  await orm.update(users).set(change).where(eq(users.id, id))
}

/**
 * Changes a user who is not disabled and, if `passwordHash` is given, still has that password. A password takes long
 * to check, and a reset that came meanwhile must win.
 */
export async function updateActiveUser(
  { orm, tables: { users } }: Tx,
  { id, passwordHash }: { id: string; passwordHash?: string },
  change: Partial<Row<'users'>>,
): Promise<boolean> {
  const samePassword = passwordHash === undefined ? undefined : eq(users.passwordHash, passwordHash)
  const where = and(eq(users.id, id), isNull(users.disabledAt), samePassword)
  return (await orm.update(users).set(change).where(where).returning({ id: users.id })).length > 0
}

/** Deletes a user or a team. Foreign keys delete all that belongs to it. */
export async function deleteName({ orm, tables: { names } }: Tx, id: string): Promise<void> {
  await orm.delete(names).where(eq(names.id, id))
}

/** The admins who can sign in. Nobody else can change that list until this write ends. */
export async function lockAdmins(tx: Tx): Promise<string[]> {
  await tx.lock('admins')
  return activeAdminIds(tx)
}

export async function activeAdminIds({ orm, tables: { users } }: Tx): Promise<string[]> {
  const rows = await orm
    .select({ id: users.id })
    .from(users)
    .where(and(eq(users.admin, true), isNull(users.disabledAt)))
  return rows.map(({ id }) => id)
}

export async function teamsOfUser({ orm, tables: { memberships, names } }: Tx, userId: string): Promise<Me['teams']> {
  return orm
    .select({ id: names.id, name: names.name, owner: memberships.owner })
    .from(memberships)
    .innerJoin(names, eq(names.id, memberships.teamId))
    .where(eq(memberships.userId, userId))
    .orderBy(names.key)
}

export async function updateName({ orm, tables: { names } }: Tx, id: string, name: string): Promise<void> {
  await orm
    .update(names)
    .set({ name, key: nameKey(name) })
    .where(eq(names.id, id))
}
