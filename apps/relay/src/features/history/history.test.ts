import { expect, test } from 'vitest'
import { seedHistory } from '../../testing/history.ts'
import { answer, ask, newRun, reread } from '../../testing/questions.ts'
import { refusal, startTeamRelay } from '../../testing/teams.ts'

const history = (user, query = {}) => user.get(`/history?${new URLSearchParams(query)}`)
const excerpts = async (user, query?) => (await history(user, query)).body.items.map((item) => item.excerpt).sort()

async function allPages(user, query) {
  const pages = [(await history(user, query)).body]
  while (pages.at(-1).next) pages.push((await history(user, { ...query, cursor: pages.at(-1).next })).body)
  return pages.map((page) => page.items)
}

test("history holds a user's own questions and those routed to them, and nobody's private ones", async () => {
  const { ada, bob, cyd, eve } = await startTeamRelay()
  await ask(ada.agent, { message: 'private', run: newRun({ project: 'secret' }) })
  await ask(ada.agent, { message: 'for bob', to: 'bob', run: newRun({ project: 'api' }) })
  const shared = await ask(ada.agent, { message: 'for all', to: 'platform', run: newRun({ project: '商店' }) })
  await answer(cyd, shared, { choices: [1], text: 'Not today' })
  const projects = async (user, query = '') => (await user.get(`/history/projects${query}`)).body.items

  expect(await excerpts(ada)).toEqual(['for all', 'for bob', 'private'])
  expect(await excerpts(bob)).toEqual(['for all', 'for bob'])
  expect(await excerpts(eve)).toEqual([])
  expect(await excerpts(bob, { search: 'private' })).toEqual([])
  expect(await projects(ada)).toEqual(['api', 'secret', '商店'])
  expect(await projects(bob)).toEqual(['api', '商店'])
  expect(await projects(ada, '?team=platform')).toEqual(['商店'])
  expect(await excerpts(bob, { project: 'api' })).toEqual(['for bob'])
  expect(await excerpts(bob, { project: 'secret' })).toEqual([])
  expect((await history(ada, { team: 'Platform' })).body.items).toMatchObject([
    { id: shared.id, owner: 'ada', answer: { kind: 'reply', by: 'cyd', excerpt: 'No · Not today' } },
  ])
  expect(refusal(await history(eve, { team: 'platform' }))).toBe('404 not_found')
})

test('pages run newest first, with nothing missed or repeated', async () => {
  const { relay, ada, bob, team } = await startTeamRelay()
  await seedHistory(relay.db, { owner: ada, count: 230, recipient: team })
  await seedHistory(relay.db, { owner: bob, count: 220 })
  const pages = await allPages(bob, { limit: 70 })
  const times = pages.flat().map((item) => item.createdAt)
  expect(pages.map((page) => page.length)).toEqual([70, 70, 70, 70, 70, 70, 30])
  expect(new Set(pages.flat().map((item) => item.id)).size).toBe(450)
  expect(times).toEqual(times.toSorted((a, b) => b - a))
  expect(refusal(await history(bob, { cursor: 'nonsense' }))).toBe('400 invalid_request')
})

test('search ignores case and width, finds Chinese, and takes % and _ as they are', async () => {
  const { ada } = await startTeamRelay()
  const messages = [
    'Déployer à 100% ?',
    '是否迁移数据库到新集群？',
    'Rename user_id',
    'Rename userXid 100 times',
    'ΟΔΟΣ C:\\tmp',
  ]
  for (const message of messages) await ask(ada.agent, { message, options: [] })
  const other = await ask(ada.agent, {
    message: 'other',
    title: 'Billing',
    run: { id: 'one', branch: 'fix/rounding', host: 'build-7' },
    options: [{ label: 'A', description: 'Cheap' }],
  })
  await answer(ada, other, { text: '先备份' })

  for (const [search, expected] of [
    ['DÉPLOYER', [messages[0]]],
    ['de\u0301ployer', [messages[0]]],
    ['100%', [messages[0]]],
    ['%', [messages[0]]],
    ['数据库', [messages[1]]],
    ['集群　迁移', [messages[1]]],
    ['ｕｓｅｒ_id', [messages[2]]],
    ['times rename', [messages[3]]],
    ['"times rename"', []],
    ['“100 times”', [messages[3]]],
    ['οδοσ \\', [messages[4]]],
    ['billing cheap 备份', ['other']],
    [other.label, ['other']],
    ['fix/round build-7', ['other']],
    ['description', []],
  ]) {
    expect(await excerpts(ada, { search }), search).toEqual(expected)
  }
})

test('search finds a yes or no and the names of files, and the CSV has those names, but neither tells of a withheld one', async () => {
  const { ada, bob } = await startTeamRelay()
  const upload = async (user, query) => (await user.post(`/attachments?${query}`, Buffer.from('text'))).body.id
  const attachments = [
    await upload(ada.agent, 'name=cart.ts&path=src/cart.ts'),
    await upload(ada.agent, 'name=payroll.csv'),
  ]
  const form = { message: 'Go?', options: [], fields: [{ kind: 'boolean', label: 'Back up?' }], warnings: ['Lost'] }
  const question = await ask(ada.agent, { ...form, to: 'bob', attachments, shared: [attachments[0]] })
  await answer(bob, question, {
    choices: [],
    values: [{ choices: [0] }],
    attachments: [await upload(bob, 'name=rates.txt')],
  })

  const searches = ['back yes', 'src/cart.ts', 'rates.txt', 'payroll', '"→ no"', 'lost', 'back 是', '否']
  const found = (user) => Promise.all(searches.map(async (search) => (await excerpts(user, { search })).length))
  expect([await found(ada), await found(bob)]).toEqual([
    [1, 1, 1, 1, 0, 0, 1, 0],
    [1, 1, 1, 0, 0, 0, 1, 0],
  ])
  const csv = async (user) => String((await user.get('/history/export.csv')).body)
  expect(await csv(ada)).toContain('"src/cart.ts\npayroll.csv","rates.txt"')
  expect(await csv(bob)).toContain('"src/cart.ts","rates.txt"')
})

test('an excerpt shows the match, however deep in the message', async () => {
  const { ada } = await startTeamRelay()
  await ask(ada.agent, { message: `${'😀'.repeat(400_000)}!Needle${'😀'.repeat(1_000)}` })
  const [excerpt] = await excerpts(ada, { search: 'needle' })
  expect(excerpt).toMatch(/^…😀{14}!Needle😀{100,200}…$/u)
})

test('a long search gives back what it has, and goes on from there', async () => {
  const { relay, ada } = await startTeamRelay()
  await seedHistory(relay.db, { owner: ada, count: 10_100 })
  const pages = await allPages(ada, { search: '"step 7 of"' })
  expect(pages.map((page) => page.length)).toEqual([0, 1])
})

test('the JSON export holds every whole question that matches', async () => {
  const { relay, ada, eve } = await startTeamRelay()
  await seedHistory(relay.db, { owner: ada, count: 450 })
  const question = await answer(ada, await ask(ada.agent, { message: '要部署吗？' }))
  const all = await ada.get('/history/export.json')
  expect(all.headers.get('content-disposition')).toMatch(/^attachment; filename="beckon-history-[\d-]+\.json"$/)
  expect(all.body).toHaveLength(451)
  expect((await ada.get('/history/export.json?search=部署')).body).toEqual([await reread(ada, question)])
  expect((await eve.get('/history/export.json')).body).toEqual([])
})

test('the CSV export is marked as UTF-8, and no cell of it is a formula', async () => {
  const { ada } = await startTeamRelay()
  const body = {
    title: '@SUM(A1)',
    message: ' \n=1+1;=2 "a"',
    options: [{ label: '＋86' }],
    run: newRun({ project: '-x' }),
  }
  await answer(ada, await ask(ada.agent, body), { choices: [0], text: '好的，继续' })
  const { headers, body: bytes } = await ada.get('/history/export.csv')
  const [header, row, end] = bytes.toString().split('\r\n')

  expect(headers.get('content-type')).toBe('text/csv; charset=utf-8')
  expect(header).toMatch(/^\uFEFF"id","label","state",/)
  expect(row).toContain(`"'-x",,"codex","'@SUM(A1)","' \n=1+1;=2 ""a""","'＋86","ada","reply","'＋86","好的，继续"`)
  expect(end).toBe('')
})
