import { api, apiBase } from '@beckon/contract'
import { expect, test } from 'vitest'
import { planted, setScene } from './testing/access-scene.ts'
import { apiRows, otherRows } from './testing/access-table.ts'
import { acceptingOutbound } from './testing/accounts.ts'
import { startRelay } from './testing/relay.ts'

const underApi = ([request, ...rest]) => [request.replace(' ', ` ${apiBase}`), ...rest]
const groups = [
  ...Object.entries(apiRows).map(([name, rows]) => ({ name, rows: rows.map(underApi) })),
  { name: 'the rest', rows: otherRows },
]

const start = () =>
  startRelay({ outbound: acceptingOutbound, config: { quotas: false, metricsToken: 'for the monitor alone' } })

async function send(relay, scene, caller, request, body) {
  const fill = (text) => text.replace(/\{(\w+)\}/g, (_, name) => scene.values[name])
  const [method, path] = fill(request).split(' ')
  const response = await fetch(relay.url + path, {
    method,
    headers: {
      ...scene.callers[caller],
      accept: 'application/json, text/event-stream, */*',
      'content-type': 'application/json',
    },
    body: body === undefined || body instanceof Uint8Array ? body : fill(JSON.stringify(body)),
  })
  if (!(response.ok && path.endsWith('/events'))) return { status: response.status, text: await response.text() }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader()
  const { value } = await reader.read()
  await reader.cancel()
  return { status: response.status, text: value }
}

/** What a reply holds that this caller must not be shown. A refusal must hold nothing, whoever asks. */
function leaks(scene, caller, { status, text }) {
  const hidden = Object.keys(planted).filter((mark) => status >= 400 || !planted[mark].includes(caller))
  return [...hidden, ...scene.secrets].filter((mark) => text.includes(mark))
}

test.each(groups)('each kind of caller gets its status and sees only what is theirs: $name', async ({ rows }) => {
  const relay = await start()
  const problems = []
  let scenes = 0
  let scene = await setScene(relay, scenes++)
  let spent = false

  async function renewScene() {
    if (spent) scene = await setScene(relay, scenes++)
    spent = false
  }

  for (const [request, statuses, body, { harmless = request.startsWith('GET') } = {}] of rows) {
    async function check(caller) {
      const reply = await send(relay, scene, caller, request, body)
      if (reply.status !== statuses[caller])
        problems.push(`${request}, ${caller}: ${reply.status}, not ${statuses[caller]}`)
      for (const mark of leaks(scene, caller, reply)) problems.push(`${request}, ${caller}: shows ${mark}`)
      spent ||= reply.status < 400 && !harmless
    }
    await renewScene()
    const callers = Object.keys(scene.callers)
    const refused = callers.filter((caller) => statuses[caller] >= 400)
    // Where a request names nothing of the scene, callers act each on their own account and can share one.
    const rivals = /\{(?!password)\w+\}/.test(request + JSON.stringify(body)) || request.endsWith('/me')
    // Refused callers go first, so that the success after them shows that they changed nothing.
    await Promise.all(refused.map(check))
    for (const caller of callers.filter((each) => !refused.includes(each))) {
      if (rivals) await renewScene()
      await check(caller)
    }
  }

  expect(problems).toEqual([])
})

test('the owner is shown all that was planted but the channel keys, so its absence for others means something', async () => {
  const relay = await start()
  const scene = await setScene(relay, 0)
  let seen = ''
  for (const [request] of groups.flatMap(({ rows }) => rows)) {
    if (request.startsWith('GET')) seen += (await send(relay, scene, 'owner', request, undefined)).text
  }
  expect(Object.keys(planted).filter((mark) => !seen.includes(mark))).toEqual(['CHANNELKEY'])
})

test('every route of the contract is served, and every route that is served has a row', async () => {
  const relay = await start()
  const shape = (route) => route.replace(/\?.*/, '').replace(/:\w+|\{\w+\}/g, ':')
  const served = relay.routes().map(shape)
  const rows = groups.flatMap((group) => group.rows).map(([request]) => shape(request))
  const hasRow = (route) => {
    const pattern = new RegExp(`^${route.replace(/^ALL/, '\\w+').replace('*', '.*')}$`)
    return rows.some((row) => pattern.test(row))
  }

  expect(
    Object.keys(api)
      .map((key) => shape(underApi([key])[0]))
      .filter((route) => !served.includes(route)),
  ).toEqual([])
  expect(served.filter((route) => !hasRow(route))).toEqual([])
})
