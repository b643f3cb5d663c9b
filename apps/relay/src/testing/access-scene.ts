import { createECDH, randomBytes } from 'node:crypto'
import { Hono } from 'hono'
import { expect } from 'vitest'
import { png } from '../../../../tests/support/images.ts'
import { mountAnswerLinks } from '../features/accounts/index.ts'
import { createRouter } from '../platform/router.ts'
import { newCall, newRun } from './questions.ts'

const owners = ['owner', 'token']
const sharers = [...owners, 'teammate', 'link']

/** Text that is planted in the scene, and the only callers who may ever be shown it. */
export const planted = {
  PRIVATE_QUESTION: owners,
  PRIVATE_ANSWER: owners,
  PRIVATE_UPDATE: owners,
  PRIVATE_NOTE: owners,
  PRIVATE_IMAGE: owners,
  PRIVATE_TASK: owners,
  PRIVATE_FOLDER: [...owners, 'admin'],
  PRIVATE_SETTING: [...owners, 'secondToken'],
  PRIVATE_CHANNEL: [...owners, 'secondToken'],
  SHARED_QUESTION: sharers,
  SHARED_IMAGE: sharers,
  TEAM_HISTORY: [...owners, 'teammate'],
  TEAM_CHANNEL: ['owner', 'teammate'],
  RUN_DIRECTORY: [...owners, 'teammate'],
  INVITEE: ['owner', 'admin'],
  CHANNELKEY: [],
}

export const pushSubscription = (name) => ({
  endpoint: `https://push.example/CHANNELKEY-${name}`,
  keys: { p256dh: createECDH('prime256v1').generateKeys('base64url'), auth: randomBytes(16).toString('base64url') },
})

async function made(request) {
  const { status, body } = await request
  expect(status, JSON.stringify(body)).toBeLessThan(300)
  return body
}

/**
 * A user whose agent has asked privately and asked their team, all in one run, and every kind of caller around them.
 * Names end in `suffix`, so that many scenes fit in one relay.
 */
export async function setScene(relay, suffix) {
  const roles = ['owner', 'teammate', 'former', 'stranger', 'admin']
  const [owner, teammate, former, stranger, admin] = await Promise.all(
    roles.map((role) => relay.addUser(role + suffix, { admin: role === 'admin' })),
  )
  const team = await relay.addTeam(`team${suffix}`, [owner, teammate, former])
  const { agent } = owner
  const run = newRun({ directory: '/RUN_DIRECTORY' })
  const call = newCall()
  const upload = async (text) => (await made(agent.post('/attachments', Buffer.concat([png(), Buffer.from(text)])))).id
  const ask = (message, more = {}) => made(agent.post('/questions', { message, run, ...more }))
  const addChannel = (body) => made(owner.post('/channels', body))

  const [privateImage, sharedImage] = await Promise.all([upload('PRIVATE_IMAGE'), upload('SHARED_IMAGE')])
  const [own, shared, closed, teamClosed] = await Promise.all([
    ask('PRIVATE_QUESTION, open', { attachments: [privateImage], call }),
    ask('SHARED_QUESTION', { attachments: [sharedImage], to: team.name }),
    ask('PRIVATE_QUESTION, closed'),
    ask('TEAM_HISTORY', { to: team.name }),
  ])
  const [channel, push, teamChannel, invitation, update, note, sessions, tokens] = await Promise.all([
    addChannel({ kind: 'bark', url: 'https://bark.example/CHANNELKEY', label: 'PRIVATE_CHANNEL', answerLinks: true }),
    addChannel({ kind: 'webpush', subscription: pushSubscription(suffix) }),
    addChannel({ kind: 'webhook', url: 'https://chat.example/CHANNELKEY', label: 'TEAM_CHANNEL', team: team.name }),
    made(owner.post('/invitations', { team: team.name, label: 'INVITEE' })),
    made(agent.post('/updates', { message: 'PRIVATE_UPDATE', run })),
    made(owner.post(`/runs/${own.run.id}/notes`, { text: 'PRIVATE_NOTE' })),
    made(owner.get('/sessions')),
    made(owner.get('/tokens')),
    made(owner.patch('/settings', { replySuffix: 'PRIVATE_SETTING' })),
    made(owner.post(`/questions/${closed.id}/answer`, { text: 'PRIVATE_ANSWER' })),
    made(former.post(`/questions/${teamClosed.id}/answer`, { text: 'Yes' })),
  ])
  await Promise.all([closed, teamClosed].map(({ id }) => made(agent.post(`/questions/${id}/received`))))
  await made(owner.delete(`/teams/${team.id}/members/${former.id}`))

  const machine = `machine${suffix}`
  await made(agent.post(`/machines/${machine}/watch`, { name: 'desk', folders: ['/PRIVATE_FOLDER'], clients: [] }))
  const task = { machineId: machine, folder: '/PRIVATE_FOLDER', client: 'codex', prompt: 'PRIVATE_TASK' }
  const launch = await made(owner.post('/launches', task))

  const links = await mountAnswerLinks({ ...relay, http: new Hono(), router: createRouter(new Hono(), relay) })
  const grant = await links.issue({ userId: owner.id, channelId: channel.id, question: shared })
  const callers = {
    anonymous: {},
    token: agent.headers,
    secondToken: (await relay.addToken(owner)).headers,
    teammatesToken: teammate.agent.headers,
    link: { authorization: `Link ${grant}` },
    owner: owner.headers,
    teammate: teammate.headers,
    former: former.headers,
    stranger: stranger.headers,
    admin: admin.headers,
  }
  const ids = {
    own: own.id,
    shared: shared.id,
    closed: closed.id,
    teamClosed: teamClosed.id,
    privateImage,
    sharedImage,
    run: own.run.id,
    call: call.id,
    update: update.id,
    note: note.id,
    machine,
    launch: launch.id,
    channel: channel.id,
    push: push.id,
    teamChannel: teamChannel.id,
    invitation: invitation.id,
    session: sessions.items[0].id,
    token: tokens.items[0].id,
    team: team.id,
    owner: owner.id,
    teammate: teammate.id,
  }
  const names = { teamName: team.name, teammateName: teammate.name, strangerName: stranger.name, ownerName: owner.name }
  return {
    callers,
    values: { ...ids, ...names, suffix, password: owner.password },
    /** In no reply's body, whoever asks. */
    secrets: [agent.token, owner.cookie.split('=')[1], owner.password, 'scrypt$', grant, invitation.url.split('#')[1]],
  }
}
