// Each kind of thing that people take back, and how a restore keeps it so. Every step gives names for the operator to read.
import type { Comparison } from './comparison.ts'

type Step = (both: Comparison, now: number) => string[]

const nameOf = (id: string): string => `(select name from main.names where id = ${id})`
const labelled = (owner: string, label: string): string =>
  `${nameOf(owner)} || ': ' || coalesce(nullif(${label}, ''), 'unnamed')`

const removedFrom = ({ knownUntil }: Comparison, table: string): string =>
  `created_at <= ${knownUntil} and id not in (select id from replaced.${table})`

function remove(both: Comparison, table: string, label: string, where = removedFrom(both, table)): string[] {
  const names = both.list(`select ${label} from main.${table} where ${where}`)
  both.run(`delete from main.${table} where ${where}`)
  return names
}

/** Gives users the values that these columns have in the replaced database, and names those for whom that is a change. */
function updateUsers(both: Comparison, columns: string[], where: string): string[] {
  const known = columns.filter((column) => both.share('users', column))
  if (known.length === 0) return []
  const changed = `(${known.map((column) => `r.${column} is not b.${column}`).join(' or ')}) and ${where}`
  const names = both.list(
    `select ${nameOf('b.id')} from main.users b join replaced.users r using (id) where ${changed}`,
  )
  both.update('users', 'id', changed, known)
  return names
}

/** A restore is also how a mistaken deletion is undone, so the user's history stays until an admin deletes them again. */
const deletedUsers: Step = (both, now) => {
  const deleted = `id <> 'deleted-users' and ${removedFrom(both, 'users')}`
  const names = both.list(`select ${nameOf('users.id')} from main.users where ${deleted}`)
  const unlinked = both.has('main', 'users', 'identity') ? ', identity = null' : ''
  both.run(`update main.users set disabled_at = ${now}, admin = 0, password_hash = null ${unlinked} where ${deleted}`)
  return names
}

const passkeys: Step = (both) => {
  if (!both.share('passkeys')) return []
  const newer = both.newerFor('passkeys.user_id', 'passkey.removed', 'password.reset')
  const gone = `id not in (select id from replaced.passkeys) and (created_at <= ${both.knownUntil} or ${newer})`
  const names = remove(both, 'passkeys', labelled('user_id', 'passkeys.name'), gone)
  // The new ones come too, or a user who requires a passkey and has changed theirs would be locked out.
  both.insert(
    'passkeys',
    `user_id in (select id from main.users) and (${both.later} or created_at > ${both.knownUntil})`,
  )
  both.update('passkeys', 'id', 'r.counter > b.counter', ['counter'])
  return names
}

const signOnLinks: Step = (both) => {
  if (!both.share('users', 'identity')) return []
  const newer = both.newerFor('b.id', 'oidc.linked', 'oidc.unlinked', 'password.reset')
  const changed = `select b.id from main.users b join replaced.users r using (id)
    where r.identity is not b.identity and ${newer}`
  const names = both.list(`select name from main.names where id in (${changed})`)
  // In two steps, since an identity is unique and may have gone from one account to another.
  both.run(`update main.users set identity = null where id in (${changed})`)
  const free = 'r.identity not in (select identity from main.users where identity is not null)'
  both.update('users', 'id', `b.identity is null and ${free} and ${newer}`, ['identity'])
  both.update('users', 'id', newer, ['former_identity'])
  return names
}

/** The provider may have replaced the backup's refresh tokens, and would refuse them. */
const signOns: Step = (both, now) => {
  if (!both.has('replaced', 'sign_ons')) return []
  const refused = (database: string): string =>
    `select id from ${database}.users join ${database}.sign_ons using (identity) where refused_at is not null`
  const namesOf = (ids: string): string[] => both.list(`select name from main.names where id in (${ids})`)
  if (!both.has('main', 'sign_ons')) {
    // The backup's release has no way to hold them until they sign on, so an admin must enable them.
    both.run(`update main.users set disabled_at = coalesce(disabled_at, ${now}) where id in (${refused('replaced')})`)
    return namesOf(refused('replaced'))
  }
  both.update('sign_ons', 'identity', 'r.updated_at >= b.updated_at')
  both.insert('sign_ons', 'true')
  return namesOf(refused('main'))
}

const tokens: Step = (both) => {
  const names = remove(both, 'tokens', labelled('user_id', 'label'))
  // The backup's refresh token may be spent, and the one that its client holds would pass for a stolen one.
  both.update('oauth_grants', 'token_id', 'r.issued_at > b.issued_at')
  return names
}

const oneTimeLinks: Step = (both) => {
  const names = [...remove(both, 'codes', 'kind'), ...remove(both, 'device_requests', "'login'")]
  both.update('device_requests', 'id', "r.state = 'denied'", ['state'])
  if (both.share('oauth_codes')) {
    names.push(...remove(both, 'oauth_codes', "'OAuth'", 'id not in (select id from replaced.oauth_codes)'))
  }
  if (both.share('telegram_pairings')) {
    const unused = 'select code_hash from replaced.telegram_pairings where account is null'
    names.push(...remove(both, 'telegram_pairings', "'Telegram'", `account is null and code_hash not in (${unused})`))
  }
  return names
}

/** A channel's old address or key may be in other hands. So it gets its new ones, or goes if they cannot be copied. */
const channels: Step = (both) => {
  const label = labelled('channels.owner_id', 'channels.label')
  const removed = remove(both, 'channels', label)
  if (!both.later) return removed
  const differs = (condition: string): string =>
    `exists (select 1 from replaced.channels r where r.id = channels.id and (${condition}))`
  const moved = differs('r.address <> channels.address')
  const changed = both.list(`select ${label} from main.channels where ${moved}`)
  if (both.has('main', 'channels', 'answering') === both.has('replaced', 'channels', 'answering')) {
    const sameBot = both.share('channels', 'bot_id') ? 'r.bot_id is b.bot_id' : 'true'
    const free = '(r.owner_id, r.address) not in (select owner_id, address from main.channels where id <> r.id)'
    both.update('channels', 'id', `${sameBot} and ${free}`, ['address', 'config'])
  }
  remove(both, 'channels', label, moved)
  return [...removed, ...changed]
}

const answering: Step = (both) => {
  if (!both.has('replaced', 'channels', 'answering')) return []
  const since = `(select links_revoked_at from replaced.users where id = r.owner_id)`
  const turnedOff = `select id from replaced.channels r where answering in ('off', 'signed_out', 'unencrypted')
    and (${both.later} or max(coalesce(r.links_revoked_at, 0), coalesce(${since}, 0)) > ${both.knownUntil})`
  const hasColumn = both.has('main', 'channels', 'answering')
  const on = `id in (${turnedOff}) and ${hasColumn ? "answering = 'on'" : "config ->> 'answerLinks' is not 0"}`
  const names = both.list(`select ${labelled('owner_id', 'label')} from main.channels where ${on}`)
  const off = hasColumn
    ? 'answering = (select answering from replaced.channels r where r.id = channels.id)'
    : "config = json_set(config, '$.answerLinks', json('false'))"
  both.run(`update main.channels set ${off} where ${on}`)
  return names
}

const answerLinks: Step = (both) => {
  const since = 'r.links_revoked_at > coalesce(b.links_revoked_at, 0)'
  both.update('channels', 'id', since, ['links_revoked_at'])
  return updateUsers(both, ['links_revoked_at'], since)
}

const notificationSettings: Step = (both) => {
  if (!both.later) return []
  const known = 'user_id in (select id from main.users)'
  const names = both.list(`select ${nameOf('user_id')} from replaced.notification_settings r
    left join main.notification_settings b using (user_id)
    where ${known} and (r.paused > coalesce(b.paused, 0) or r.hide_content > coalesce(b.hide_content, 0))`)
  both.insert('notification_settings', `(paused or hide_content) and ${known}`, ['fallback_channel_id'])
  for (const column of ['paused', 'hide_content'])
    both.update('notification_settings', 'user_id', `r.${column}`, [column])
  return names
}

const teams: Step = (both) => {
  const made = 'coalesce((select min(created_at) from main.memberships where team_id = names.id), 0)'
  const deleted = `kind = 'team' and ${made} <= ${both.knownUntil} and id not in (select id from replaced.names)`
  return remove(both, 'names', 'name', deleted)
}

const members: Step = (both, now) => {
  const left = '(user_id, team_id) not in (select user_id, team_id from replaced.memberships)'
  const label = `${nameOf('user_id')} || ' of ' || ${nameOf('team_id')}`
  const names = remove(both, 'memberships', label, `created_at <= ${both.knownUntil} and ${left}`)
  if (names.length > 0) undoSharing(both, now)
  return names
}

/** As when a member leaves: a question, a cover or a token reaches only its user's teams and teammates. */
function undoSharing(both: Comparison, now: number): void {
  const reaches = (userId: string, id: string): string => `(${id} = ${userId} or exists (
    select 1 from main.memberships mine join main.memberships theirs on theirs.team_id = mine.team_id
    where mine.user_id = ${userId} and ${id} in (mine.team_id, theirs.user_id)))`
  const owner = '(select owner_id from main.questions where id = question_id)'
  const isUser = 'recipient_id in (select id from main.users)'
  const fired = both.has('main', 'escalations', 'fired') ? ', fired = fired or due_at is null' : ''
  both.run(`
    delete from main.covers where not ${reaches('covers.user_id', 'cover_id')};
    update main.tokens set team_id = null where team_id is not null and not ${reaches('tokens.user_id', 'tokens.team_id')};
    delete from main.recipients where (open or ${isUser}) and not ${reaches(owner, 'recipient_id')};
    insert into main.escalations (question_id, user_id, due_at, to_owner)
      select id, owner_id, ${now}, 0 from main.questions where state = 'open' and kind = 'question' and routed
      on conflict do update set due_at = excluded.due_at ${fired}`)
}

const teamOwners: Step = (both) => {
  const newer = both.newerFor('b.user_id', 'member.promoted', 'member.demoted')
  const changed = `r.team_id = b.team_id and r.owner <> b.owner and ${newer}`
  const names = both.list(`select ${nameOf('b.user_id')} || ' of ' || ${nameOf('b.team_id')}
    from main.memberships b join replaced.memberships r using (user_id) where ${changed}`)
  both.update('memberships', 'user_id', changed, ['owner'])
  // Whoever took a team over may have joined after the backup. It then goes to its oldest member, as when an owner is deleted.
  both.run(`update main.memberships set owner = 1 where (team_id, user_id) in (
    select team_id, user_id from (select team_id, user_id, min(created_at) from main.memberships group by team_id)
    where team_id not in (select team_id from main.memberships where owner))`)
  return names
}

const covers: Step = (both) => {
  const ended = `${both.later} and (user_id, cover_id) not in (select user_id, cover_id from replaced.covers)`
  return remove(both, 'covers', `${nameOf('cover_id')} || ' for ' || ${nameOf('user_id')}`, ended)
}

/** A brake that its user has lifted stays lifted too, or the restore would stop an agent that they had started again. */
const brakes: Step = (both) => {
  if (!both.share('runs', 'control')) return []
  const braked = `r.control ->> 'action' in ('pause', 'stop') and r.control ->> 'lifted' is not 1
    and r.user_id in (select id from main.users) and (${both.later} or r.active_at > ${both.knownUntil})`
  both.insert('runs', braked)
  both.update(
    'runs',
    'id',
    `r.control is not b.control and (${both.later} or (${braked} and r.active_at >= b.active_at))`,
  )
  const held = `from replaced.runs r join main.runs b using (id, control) where ${braked}`
  // Remote mode may have been off when the backup was made, and a run is steered in it.
  both.run(`insert or replace into main.settings (user_id, key, value) select user_id, key, value from replaced.settings
    where key = 'remoteMode' and user_id in (select r.user_id ${held})`)
  return both.list(`select ${labelled('r.user_id', "r.context ->> 'project'")} ${held}`)
}

/** In this order, since a removed sign-in or team would take its channels, links and members along unnamed. */
export const revocations: Record<string, Step> = {
  'Revoked tokens': tokens,
  'Used or revoked one-time links': oneTimeLinks,
  'Removed or moved channels': channels,
  'Answering turned off': answering,
  'Revoked answer links': answerLinks,
  'Signed-out browsers': (both) => remove(both, 'sessions', labelled('user_id', 'label')),
  'Disabled users': (both) =>
    updateUsers(both, ['disabled_at'], `b.disabled_at is null and ${both.newerFor('b.id', 'user.disabled')}`),
  'Deleted users, who are back with their history but disabled': deletedUsers,
  'Admin rights': (both) => updateUsers(both, ['admin'], both.newerFor('b.id', 'user.promoted', 'user.demoted')),
  'Changed passwords': (both) =>
    updateUsers(both, ['password_hash', 'resets'], both.newerFor('b.id', 'password.changed', 'password.reset')),
  'Removed passkeys': passkeys,
  'Passkey requirements': (both) =>
    updateUsers(
      both,
      ['passkey_to_sign_in', 'passkey_to_approve'],
      both.newerFor('b.id', 'passkey.required', 'passkey.waived', 'password.reset'),
    ),
  'Links to single sign-on': signOnLinks,
  'Users stopped by the sign-on provider': signOns,
  'Removed members': members,
  'Deleted teams': teams,
  'Team owners': teamOwners,
  'Ended covers': covers,
  'Paused or hidden notifications': notificationSettings,
  'Paused or stopped agents': brakes,
}
