import { png } from '../../../../tests/support/images.ts'
import { pushSubscription } from './access-scene.ts'
import { newCall, newRun } from './questions.ts'

// Each of these gives a status for every kind of caller.
const tokens = (status) => ({ token: status, secondToken: status, teammatesToken: status })
const users = (status) => ({ owner: status, teammate: status, former: status, stranger: status, admin: status })
const everyone = (status) => ({ anonymous: status, link: status, ...tokens(status), ...users(status) })
const only = (allowed) => ({ ...everyone(403), anonymous: 401, ...allowed })
const anyUser = (status, but = {}) => only({ ...users(status), ...but })
const anyToken = (status) => only(tokens(status))
const theOwner = (status, but = {}) => anyUser(404, { owner: status, ...but })
const theTeam = (status, but = {}) => theOwner(status, { teammate: status, ...but })
const teamOwner = (status) => theOwner(status, { teammate: 403 })
const theToken = (status) => only({ ...tokens(404), token: status })
const theAdmin = (status) => only({ admin: status })
const privately = (status) => ({ ...everyone(404), anonymous: 401, owner: status, token: status })

/** A row whose success takes nothing from the scene, which therefore need not be set again. */
const harmless = (request, statuses, body?) => [request, statuses, body, { harmless: true }]

const wrongCode = { code: 'AAAA-AAAA', username: 'eve', password: 'a long password' }
const report = { run: newRun(), call: newCall() }
const bark = { kind: 'bark', url: 'https://bark.example/key' }

/**
 * Each row is a request, the status that each kind of caller gets, and a body. A `{name}` is a value of the scene,
 * in which `own` and `closed` are private questions, and `shared` and `teamClosed` went to the team. The answer link
 * is the owner's, for `shared`.
 */
export const apiRows = {
  questions: [
    harmless('POST /questions', anyToken(201), { message: 'Ship it?' }),
    harmless('POST /questions', anyToken(400), { message: 'Ship it?', to: '{strangerName}' }),
    harmless('POST /questions', only({ ...tokens(400), token: 201 }), {
      message: 'See',
      attachments: ['{privateImage}'],
    }),
    ['GET /questions', anyUser(200)],
    ['GET /questions?state=open', anyUser(200)],
    harmless('POST /questions/sample', anyUser(201)),
    ['GET /questions/{own}', privately(200)],
    ['GET /questions/{closed}?wait=1', privately(200)],
    ['GET /questions/{shared}', { ...privately(200), teammate: 200, link: 200 }],
    ['GET /questions/{teamClosed}', { ...privately(200), teammate: 200 }],
    ['POST /questions/{own}/answer', theOwner(200, { link: 404 }), { text: 'Yes' }],
    ['POST /questions/{shared}/answer', theTeam(200, { link: 200 }), { text: 'Yes' }],
    ['POST /questions/{closed}/answer', theOwner(409, { link: 404 }), { text: 'Yes' }],
    ['POST /questions/{shared}/answer', theTeam(400, { link: 400 }), { attachments: ['{privateImage}'] }],
    harmless('POST /questions/{own}/seen', theOwner(204, { link: 404 })),
    harmless('POST /questions/{shared}/seen', theTeam(204, { link: 204 })),
    ['POST /questions/{shared}/withdraw', { ...theToken(200), ...users(404), owner: 403, teammate: 403 }],
    harmless('POST /questions/{shared}/calls', theToken(200), report),
    ['POST /questions/{own}/calls/{call}/end', theToken(204), { reason: 'cancelled' }],
    harmless('POST /questions/{closed}/received', theToken(204)),
    harmless('POST /attachments', { ...everyone(201), anonymous: 401 }, png()),
    ['GET /attachments/{privateImage}', privately(200)],
    ['GET /attachments/{sharedImage}', { ...privately(200), teammate: 200, link: 200 }],
  ],
  runs: [
    ['POST /updates', anyToken(201), { message: 'Done', run: { id: 'run{suffix}' } }],
    harmless('POST /updates', only({ ...tokens(409), token: 201 }), { message: 'Done', run: { id: '{run}' } }),
    ['GET /runs', anyUser(200)],
    ['GET /runs/{run}', theOwner(200)],
    ['GET /runs/{run}/thread', theOwner(200)],
    // An answer link may send a note only once its question has closed.
    harmless('POST /runs/{run}/notes', theOwner(201, { link: 403 }), { text: 'Also' }),
    ['GET /runs/{run}/steps', theOwner(200)],
    // The scene's run has no hooks.
    ['GET /runs/{run}/changes', theOwner(200)],
    harmless('PUT /changes/{update}', anyToken(404), { problem: 'no_snapshot' }),
    harmless('POST /runs/{run}/control', theOwner(409), { action: 'stop' }),
    harmless('POST /runs/{run}/progress', anyToken(200), { run: { id: '{run}' }, sequence: 1 }),
    // To another token, the run is one that has not started.
    harmless('POST /runs/{run}/watch', anyToken(200), { watcher: { id: 'one', sequence: 1 } }),
    ['POST /runs/{run}/end', theToken(204)],
    ['GET /reports', anyUser(200)],
    // The scene's update is no report.
    ['GET /reports/{update}', anyUser(404)],
    harmless('POST /reports/done', anyUser(204), { ids: ['{update}'] }),
    ['GET /runs/{run}/pending', theToken(200)],
    ['POST /runs/{run}/received', theToken(204), { notes: ['{note}'] }],
  ],
  launches: [
    ['GET /machines', anyUser(200)],
    harmless('POST /machines/{machine}/watch', theToken(200), {
      name: 'desk',
      folders: ['/PRIVATE_FOLDER'],
      clients: [],
    }),
    ['DELETE /machines/{machine}', { ...theOwner(204), ...tokens(404), token: 204 }],
    harmless('POST /launches', theOwner(201), { machineId: '{machine}', folder: '/a', client: 'codex', prompt: 'Go' }),
    ['POST /launches', theOwner(201), { runId: '{run}', prompt: 'Go on' }],
    ['GET /launches', anyUser(200)],
    ['GET /launches/{launch}', theOwner(200)],
    harmless('POST /launches/{launch}/take', theToken(200), { taker: 'one' }),
    harmless('POST /launches/{launch}/outcome', theToken(200), {}),
    ['DELETE /launches/{launch}', theOwner(204)],
    ['GET /runs/{run}/launcher', theOwner(200)],
    // No launcher started the scene's run.
    harmless('POST /runs/{run}/launcher/end', theOwner(409)),
  ],
  history: [
    ['GET /history', anyUser(200)],
    ['GET /history?search=_', anyUser(200)],
    ['GET /history?team={teamName}', theTeam(200)],
    ['GET /history/projects?team={teamName}', theTeam(200)],
    ['GET /history/export.json', anyUser(200)],
    ['GET /history/export.csv', anyUser(200)],
    ['GET /history/export.csv?team={teamName}', theTeam(200)],
    ['GET /storage', anyUser(200)],
    ['GET /storage/attachments', anyUser(200)],
    ['DELETE /storage/attachments?olderThanDays=30', anyUser(200)],
    ['DELETE /history', anyUser(200)],
    ['DELETE /history/{closed}', theOwner(204)],
    ['DELETE /history/{teamClosed}', teamOwner(204)],
  ],
  settings: [
    ['GET /events', anyUser(200)],
    ['GET /settings', anyUser(200)],
    ['PATCH /settings', anyUser(200), { vibrate: false }],
    ['GET /agent', anyToken(200)],
    harmless('PUT /agent/remote-mode', anyToken(200), { on: true }),
    ['GET /relay', everyone(200)],
    ['GET /openapi.json', everyone(200)],
  ],
  notifications: [
    ['GET /channels', anyUser(200)],
    ['GET /channels?team={teamName}', theTeam(200)],
    harmless('POST /channels', anyUser(201), bark),
    harmless('POST /channels', teamOwner(201), { ...bark, team: '{teamName}' }),
    ['PATCH /channels/{channel}', theOwner(200), { label: 'Phone' }],
    ['PATCH /channels/{teamChannel}', teamOwner(200), { label: 'Chat' }],
    harmless('PUT /channels/{channel}/address', theOwner(200), {
      kind: 'bark',
      url: 'https://bark.example/CHANNELKEY',
    }),
    harmless('PUT /channels/{push}/subscription', theOwner(200), pushSubscription('{suffix}-renewed')),
    harmless('POST /channels/{channel}/test', theOwner(200)),
    harmless('POST /channels/{teamChannel}/test', teamOwner(200)),
    ['DELETE /channels/{channel}', theOwner(204)],
    ['DELETE /channels/{teamChannel}', teamOwner(204)],
    harmless('POST /telegram/pairing', anyUser(400), { token: 'no token' }),
    ['GET /telegram/pairing', anyUser(200)],
    ['GET /agent/channels', anyToken(200)],
    ['GET /notifications/settings', anyUser(200)],
    harmless('PATCH /notifications/settings', anyUser(400, { owner: 200 }), { fallbackChannelId: '{channel}' }),
    harmless('PUT /notifications/presence', anyUser(204), { active: true }),
    harmless('PUT /agent/presence', anyToken(200), { runId: '{run}', idleMs: 0, lagMs: 0, locked: false }),
    ['GET /notifications/page?about=question&id={own}', theOwner(200)],
    ['GET /notifications/page?about=update&id={update}', theOwner(200)],
    ['GET /notifications/icons/{privateImage}', everyone(404)],
    ['GET /questions/{own}/deliveries', theOwner(200)],
    ['GET /questions/{shared}/deliveries', theTeam(200)],
    ['GET /questions/{shared}/reach', theToken(200)],
  ],
  teams: [
    ['GET /teams', anyUser(200)],
    ['POST /teams', anyUser(201), { name: 'new{suffix}' }],
    ['PATCH /teams/{team}', teamOwner(200), { name: 'renamed{suffix}' }],
    ['DELETE /teams/{team}', teamOwner(204)],
    ['POST /teams/{team}/members', theAdmin(404), { name: '{strangerName}' }],
    ['PATCH /teams/{team}/members/{teammate}', teamOwner(200), { owner: true }],
    ['DELETE /teams/{team}/members/{teammate}', theTeam(204)],
    ['DELETE /teams/{team}/members/{owner}', teamOwner(409)],
    ['GET /escalation', anyUser(200)],
    ['GET /escalation/staying', anyUser(200)],
    harmless('PATCH /escalation', anyUser(400, { owner: 200, teammate: 200 }), { cover: '{teamName}' }),
    harmless('DELETE /questions/{own}/vote', theOwner(200)),
    harmless('DELETE /questions/{shared}/vote', theTeam(200)),
    ['PUT /questions/{own}/claim', theOwner(200)],
    ['PUT /questions/{shared}/claim', theTeam(200)],
    harmless('DELETE /questions/{own}/claim', theOwner(200)),
    harmless('DELETE /questions/{shared}/claim', theTeam(200)),
    ['GET /questions/{own}/hand-over', theOwner(200)],
    ['GET /questions/{shared}/hand-over', theTeam(200)],
    ['POST /questions/{own}/hand-over', theOwner(200), { to: '{teammateName}' }],
    ['POST /questions/{shared}/hand-over', theTeam(400), { to: '{strangerName}' }],
  ],
  accounts: [
    ['GET /setup', everyone(200)],
    ['POST /setup', everyone(400), wrongCode],
    ['POST /sessions', everyone(401), { username: '{ownerName}', password: 'wrong' }],
    ['GET /sessions', anyUser(200)],
    ['DELETE /sessions', anyUser(204)],
    ['DELETE /sessions/current', anyUser(204)],
    ['DELETE /sessions/{session}', theOwner(204)],
    harmless('POST /pairings', anyUser(201)),
    ['POST /pairings/preview', everyone(400), wrongCode],
    ['POST /pairings/redeem', everyone(400), wrongCode],
    ['POST /resets/preview', everyone(400), wrongCode],
    ['POST /resets/redeem', everyone(400), wrongCode],
    ['GET /me', anyUser(200)],
    ['PUT /me/password', anyUser(204), { currentPassword: '{password}', password: 'a new password' }],
    ['GET /me/export', anyUser(200)],
    ['DELETE /me', anyUser(204), { password: '{password}' }],
    ['GET /tokens', anyUser(200)],
    harmless('POST /tokens', anyUser(400, { owner: 201, teammate: 201 }), { team: '{teamName}' }),
    ['DELETE /tokens/current', anyToken(204)],
    ['DELETE /tokens/{token}', theOwner(204)],
    harmless('POST /device/code', everyone(200)),
    // The scene's relay has a bare IP address.
    ['POST /sessions/passkey/options', everyone(409)],
    ['POST /sessions/passkey', everyone(400), {}],
    ['GET /me/passkeys', anyUser(200)],
    ['POST /me/passkeys/options', anyUser(409), {}],
    ['POST /me/passkeys', anyUser(400), {}],
    ['PATCH /me/passkeys/{token}', anyUser(404), { name: 'Mine' }],
    ['DELETE /me/passkeys/{token}', anyUser(404)],
    ['PATCH /me/requirements', anyUser(403), { passkeyToApprove: false }],
    ['POST /confirmations/options', anyUser(409), { purpose: 'POST /api/v1/pairings' }],
    ['POST /confirmations', anyUser(400), {}],
    ['GET /oidc', everyone(200)],
    ['POST /oidc/start', everyone(409)],
    ['POST /oidc/finish', everyone(400), { query: 'state=wrong' }],
    ['POST /oidc/redeem', everyone(400), wrongCode],
    ['POST /invitations/redeem-oidc', everyone(400), { ...wrongCode, identity: 'wrong' }],
    ['GET /me/oidc', anyUser(200)],
    ['POST /me/oidc', anyUser(400), {}],
    ['DELETE /me/oidc', anyUser(400), {}],
    ['POST /device/token', everyone(400), { device_code: 'wrong' }],
    ['POST /device/preview', anyUser(400), wrongCode],
    ['POST /device/approve', anyUser(400), wrongCode],
    ['POST /device/deny', anyUser(400), wrongCode],
    ['POST /oauth/preview', anyUser(400), { request: '' }],
    ['POST /oauth/approve', anyUser(400), { request: '' }],
    ['POST /oauth/deny', anyUser(400), { request: '' }],
  ],
  admin: [
    ['GET /users', theAdmin(200)],
    ['PATCH /users/{owner}', theAdmin(200), { admin: true }],
    ['POST /users/{owner}/reset', theAdmin(201)],
    ['DELETE /users/{owner}', theAdmin(204)],
    ['GET /invitations', anyUser(200)],
    harmless('POST /invitations', theAdmin(201)),
    harmless('POST /invitations', anyUser(400, { owner: 201, teammate: 403 }), { team: '{teamName}' }),
    ['DELETE /invitations/{invitation}', theOwner(204, { admin: 204 })],
    ['POST /invitations/preview', everyone(400), wrongCode],
    ['POST /invitations/redeem', everyone(400), wrongCode],
    ['POST /invitations/join', anyUser(400), wrongCode],
    ['GET /audit', theAdmin(200)],
    ['GET /audit/export', theAdmin(200)],
    harmless('OPTIONS /questions/{own}/answer', everyone(204)),
  ],
}

export const otherRows = [
  ['GET /healthz', everyone(200)],
  ['GET /metrics', everyone(401)],
  harmless('POST /mcp', anyToken(200), { jsonrpc: '2.0', id: 1, method: 'tools/list' }),
  ['GET /.well-known/oauth-protected-resource', everyone(200)],
  ['GET /.well-known/oauth-protected-resource/mcp', everyone(200)],
  ['GET /.well-known/oauth-authorization-server', everyone(200)],
  harmless('POST /oauth/register', everyone(201), { redirect_uris: ['https://agent.example/'] }),
  ['POST /oauth/token', everyone(400), {}],
  ['GET /beckon.tgz', everyone(200)],
  ['GET /q/{own}', everyone(200)],
  ['GET /api/v2/questions/{own}', everyone(404)],
]
