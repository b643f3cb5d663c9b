import { expect, test } from 'vitest'
import { codeOf, outcome, signedInBy, tally } from '../../testing/accounts.ts'
import { startRelay } from '../../testing/relay.ts'
import { day } from '../accounts/index.ts'

async function startTeam() {
  const relay = await startRelay()
  const root = await relay.addUser('root', { admin: true })
  const [owner, member, outsider] = await Promise.all(
    ['owner', 'member', 'outsider'].map((name) => relay.addUser(name)),
  )
  const team = await relay.addTeam('Ops', [owner, member, root])
  const redeem = (code, username = 'new') =>
    relay.anyone.post('/invitations/redeem', { code, username, password: 'a long password' })
  return { relay, root, owner, member, outsider, team, redeem }
}

async function invite(user, body = {}) {
  const invitation = (await user.post('/invitations', body)).body
  return { ...invitation, code: codeOf(invitation.url) }
}

test("an admin's invitation makes a member, in the team, and is not spent by a preview or a taken name", async () => {
  const { relay, root, redeem } = await startTeam()
  const { code } = await invite(root, { team: 'ops', label: 'private note' })
  expect((await relay.anyone.post('/invitations/preview', { code })).body).toEqual({
    by: 'root',
    team: 'Ops',
    newAccount: true,
  })
  expect(outcome(await redeem(code, 'OPS'))).toBe('409 name_taken')

  const newcomer = signedInBy(relay, await redeem(code))

  expect((await newcomer.get('/me')).body).toMatchObject({
    name: 'new',
    admin: false,
    teams: [{ name: 'Ops', owner: false }],
  })
  expect((await root.get('/invitations')).body.items).toEqual([])
})

test('of several who use one invitation at once, one gets an account', async () => {
  const { root, redeem } = await startTeam()
  const { code } = await invite(root)
  expect(await tally(['a', 'b', 'c'].map((name) => redeem(code, name)))).toEqual({ 201: 1, '400 invalid_code': 2 })
  expect((await root.get('/users')).body.items).toHaveLength(5)
})

test("an owner's invitation lets a present user join, and makes no account", async () => {
  const { owner, member, outsider, redeem } = await startTeam()
  const { code } = await invite(owner, { team: 'ops' })

  expect(outcome(await redeem(code))).toBe('403 forbidden')
  expect(outcome(await member.post('/invitations/join', { code }))).toBe('409 conflict')
  expect((await outsider.post('/invitations/join', { code })).body.teams).toMatchObject([{ name: 'Ops' }])
  expect(outcome(await outsider.post('/invitations/join', { code }))).toBe('400 invalid_code')
})

test('a member cannot invite, an owner only into their team, and an admin not into a team they are outside of', async () => {
  const { relay, root, owner, member, outsider } = await startTeam()
  await relay.addTeam('private', [outsider])
  expect(outcome(await member.post('/invitations', { team: 'ops' }))).toBe('403 forbidden')
  expect(outcome(await owner.post('/invitations', {}))).toBe('403 forbidden')
  expect(outcome(await root.post('/invitations', { team: 'private' }))).toBe('400 unknown_recipient')
})

test("an owner lists and revokes only their team's invitations, and no list holds a code", async () => {
  const { root, owner, member } = await startTeam()
  const [plain, intoTeam] = [await invite(root), await invite(root, { team: 'ops' })]
  const ids = async (user) => (await user.get('/invitations')).body.items.map(({ id }) => id).sort()

  expect([await ids(root), await ids(owner), await ids(member)]).toEqual([
    [plain.id, intoTeam.id].sort(),
    [intoTeam.id],
    [],
  ])
  expect(JSON.stringify((await root.get('/invitations')).body)).not.toContain(plain.code)
  expect(outcome(await owner.delete(`/invitations/${plain.id}`))).toBe('404 not_found')
  expect(outcome(await owner.delete(`/invitations/${intoTeam.id}`))).toBe('204')
})

test.each([
  ['it expires', ({ relay }) => relay.clock.advance(7 * day)],
  ['it is revoked', ({ owner }, { id }) => owner.delete(`/invitations/${id}`)],
  ['its team is deleted', ({ owner, team }) => owner.delete(`/teams/${team.id}`)],
  ['its maker is disabled', ({ root, owner }) => root.patch(`/users/${owner.id}`, { disabled: true })],
  ['its maker becomes an admin', ({ root, owner }) => root.patch(`/users/${owner.id}`, { admin: true })],
  [
    'its maker no longer owns the team',
    async ({ owner, member, team }) => {
      await owner.patch(`/teams/${team.id}/members/${member.id}`, { owner: true })
      await member.patch(`/teams/${team.id}/members/${owner.id}`, { owner: false })
    },
  ],
])('an invitation is void once %s', async (_, happen) => {
  const world = await startTeam()
  const invitation = await invite(world.owner, { team: 'ops' })
  await happen(world, invitation)
  expect(outcome(await world.outsider.post('/invitations/join', { code: invitation.code }))).toBe('400 invalid_code')
})
