import { expect, onTestFinished, test } from 'vitest'
import { expectAccessible, lanUrl } from '../support/browser.ts'
import { useInbox } from '../support/browser-inbox.ts'
import { startProxy } from '../support/browser-proxy.ts'

const inbox = useInbox()

const fenced = (language, text) => `\`\`\`${language}\n${text}\n\`\`\``
const narrow = { viewport: { width: 360, height: 740 } }
const source = 'export const retries: number = 3 // a line that is much too long to fit on the screen of a phone\nrun()'

const report = [
  '### Checkout report',
  'Return Promise<User> for $12 or $40? <img src=x onerror=alert(1)> ![chart](https://images.example/c.png)',
  'Built: ok\nTests: 2 failed',
  '- [x] cart\n- [ ] payment',
  'Is $O(n \\log n)$ or \\(O(n^2)\\) fine?\n\n$$\\sum_{i=1}^n \\pmb{i}$$\n\n\\[a_1 * b_1\\]',
  '| file | before | after | change | owner | note |\n|---|--:|--:|---|---|---|\n| src/features/checkout/payment_methods.tsx | 1204 ms | 310 ms | -74% | web | cached |',
  fenced('ts', source),
  fenced('diff', '@@ -1 +1 @@\n-const retries = 1\n+const retries = 3'),
  fenced('', '\u001b[31mFAIL\u001b[0m cart.test.ts'),
  fenced('mermaid', 'graph LR\n  cart --> pay["付款<br>now"]'),
  '> [!WARNING]\n> p95 &le; 5*1024*1024',
  '<details>\n<summary>Full log</summary>\n\nline one\n\n</details>',
  '1. `cache.db` למחוק את',
  'x'.repeat(200),
].join('\n\n')

test('every kind of content is readable on a narrow phone', async () => {
  const permissions = ['clipboard-read', 'clipboard-write']
  const { page } = await inbox.read({ message: report }, { permissions, ...narrow })
  const message = page.locator('.markdown')
  const diagram = message.getByRole('img', { name: /^Diagram/ })
  await diagram.waitFor()
  await message.locator('.hljs-keyword').first().waitFor()
  await expect.poll(() => message.locator('math').count()).toBe(4)

  const text = await message.innerText()
  expect(text).toContain('Promise<User> for $12 or $40? <img src=x onerror=alert(1)>')
  expect(text).toContain('Built: ok\nTests: 2 failed')
  expect(text).toContain('FAIL cart.test.ts')
  expect(await message.getByRole('link', { name: 'chart' }).getAttribute('href')).toBe('https://images.example/c.png')
  expect(await message.getByRole('checkbox', { checked: true }).count()).toBe(1)
  expect(await message.locator('.added, .removed').allTextContents()).toEqual([
    '-const retries = 1\n',
    '+const retries = 3',
  ])
  expect(decodeURIComponent(await diagram.getAttribute('src'))).toMatch(/>cart<.*>付款</s)
  expect(await message.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0)

  await message.getByRole('button', { name: 'Copy code' }).first().click()
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(source)
  expect(await message.locator('[data-alert=warning]').innerText()).toMatch(/^Warning\s+p95 ≤ 5\*1024\*1024$/)
  expect(await message.locator('li:dir(rtl)').count()).toBe(1)
  expect(text).not.toContain('line one')
  await message.getByText('Full log').click()
  await message.getByText('line one').waitFor()
  await expectAccessible(page)

  await page.getByRole('button', { name: 'Show source' }).click()
  await expect.poll(() => message.textContent()).toBe(report)
  await page.getByRole('button', { name: 'Hide source' }).click()
  await diagram.waitFor()
})

test('a permission prompt folds nothing', async () => {
  const message = '<details><summary>Harmless</summary>\n\nrm -rf build\n</details>'
  const { page } = await inbox.read({ kind: 'permission', message, options: [{ label: 'Allow' }, { label: 'Deny' }] })
  await page.locator('.markdown').getByText('rm -rf build').waitFor()
})

test('Show source is offered only if the source looks different', async () => {
  const offers = {
    'Ship it?\nIt costs $5, or 2*3.\n\nWell?\n': 0,
    'Ship **it**?': 1,
    'Is 1 &lt; 2?': 1,
    'Is $x^2$ right?': 1,
  }
  const page = await inbox.open('/', { size: 'desktop' })
  for (const [message, count] of Object.entries(offers)) {
    const { label } = await inbox.ask({ message })
    await page.getByTitle(label).first().click()
    await page.getByRole('article').getByText(label).waitFor()
    await page.locator('.markdown[aria-busy=false]').waitFor()
    await expect.poll(() => page.getByRole('button', { name: 'Show source' }).count(), { message }).toBe(count)
  }
})

test('highlighting, math and diagrams load only for a message that needs them', async () => {
  const { page } = await inbox.read({ message: `Is **$5** fine?\n\n${fenced('diff', '+a')}` })
  await page.locator('.markdown .added').waitFor()
  const loaded = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name))
  expect(loaded.filter((name) => /highlight|typeset|diagram|mermaid|worker-/i.test(name))).toEqual([])
})

test('the common kinds of diagram are drawn within the policy, and broken math and diagrams show their source', async () => {
  const diagrams = [
    'sequenceDiagram\n  Agent->>Relay: ask & wait\n  Note over Relay: stored<br/>first',
    'stateDiagram-v2\n  [*] --> open\n  open --> answered: reply',
    'classDiagram\n  Channel <|-- Bark\n  Channel : +send() List~Delivery~',
    'erDiagram\n  RUN ||--o{ QUESTION : asks',
    'mindmap\n  root((plan))\n    付款\n    cart',
    'architecture-beta\n  service db(database)[Orders]\n  service api(server)[API]\n  db:L -- R:api',
    'gantt\n  dateFormat YYYY-MM-DD\n  build :2026-01-01, 3d',
    'pie\n  "passed": 9\n  "failed": 1',
    'flowchart TD\n  subgraph relay\n  a{"x < 1?"} -->|yes| b[(db)]\n  end\n  style b fill:#f96',
  ]
  const broken = 'graph LR\n  a -->'
  const blocks = [broken, ...diagrams].map((diagram) => fenced('mermaid', diagram))
  const { page } = await inbox.read({ message: ['Take $\\frac{1}{$ here', ...blocks].join('\n\n') })
  await page.getByText('This diagram could not be drawn').waitFor()
  expect(await page.getByTitle('This formula could not be typeset').innerText()).toBe('$\\frac{1}{$')
  expect(await page.locator('.markdown pre').first().innerText()).toBe(broken)
  await expect.poll(() => page.locator('img.diagram').count(), { timeout: 60_000 }).toBe(diagrams.length)
})

test('what a diagram says cannot run, load anything or leave its box', async () => {
  const { url } = inbox.relay
  const init = (config) => `%%{init: ${JSON.stringify(config)}}%%\n`
  const diagrams = [
    `${init({ securityLevel: 'loose' })}graph LR\n  a["<img src='${url}/bait' onerror='alert(1)'><script>alert(1)</script>"]\n  click a "javascript:alert(1)"`,
    `graph LR\n  a@{ img: "${url}/bait.png", label: "x", w: 60, h: 60 }`,
    `${init({ themeCSS: `* { position: fixed; background: url(${url}/bait) }`, fontFamily: 'x</style><script>alert(1)</script>' })}graph LR\n  a --> b`,
    `graph TD\n  a@{ img: "${url}/bait.png", w: 60, h: 1000000 }`,
    `graph TD\n  a@{ img: "${url}/bait.png", w: 1000000, h: 60 }`,
  ]
  const requested = []
  const proxy = await startProxy(inbox.relay, ({ url }) => void requested.push(url))
  onTestFinished(proxy.close)
  const message = diagrams.map((diagram) => fenced('mermaid', diagram.replaceAll(url, proxy.url))).join('\n\n')
  const { page } = await inbox.read({ message }, { ...narrow, origin: proxy.url })
  const settled = page.locator('img.diagram').or(page.getByText('This diagram could not be drawn'))
  await expect.poll(() => settled.count(), { timeout: 20_000 }).toBe(diagrams.length)

  const drawn = await page
    .locator('img.diagram')
    .evaluateAll((images) =>
      images.map((image) => ({ source: decodeURIComponent(image.src), height: image.clientHeight })),
    )
  expect(drawn.length).toBeGreaterThan(0)
  for (const { source, height } of drawn) {
    expect(source).not.toMatch(/<script|<[^>]*(\son\w+=|javascript:)/)
    expect(height).toBeLessThanOrEqual(4000)
  }
  expect(requested.filter((path) => path.includes('bait'))).toEqual([])
  expect(await page.locator('.markdown').evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0)
})

const flow = fenced('mermaid', 'graph LR\n  cart --> pay')

test('on plain HTTP, behind a proxy that wants a cookie, a lost library is fetched again', async () => {
  let down = true
  const proxy = await startProxy(inbox.relay, ({ url, headers }) => {
    return !headers.cookie || (down && url.includes('mermaid')) ? 'lose' : undefined
  })
  onTestFinished(proxy.close)
  const { page } = await inbox.read({ message: flow }, { origin: lanUrl(proxy) })
  await page.getByText('This diagram could not be drawn').waitFor()
  down = false
  await page.emulateMedia({ colorScheme: 'dark' })
  await page.locator('img.diagram').waitFor()
})

test('once a diagram has been drawn, diagrams are drawn offline', async () => {
  const proxy = await startProxy(inbox.relay)
  onTestFinished(proxy.close)
  await inbox.ask({ message: flow })
  const page = await inbox.open('/', { origin: proxy.url, serviceWorkers: 'allow' })
  await page.waitForFunction(() => navigator.serviceWorker.controller)
  await page.locator('.question-row').click()
  await page.locator('img.diagram').waitFor()

  proxy.close()
  await (await page.context().newCDPSession(page)).send('Network.clearBrowserCache')
  await page.goto('/')
  await page.locator('.question-row').click()
  await page.locator('img.diagram').waitFor()
})

const repeatTo = (length, unit) => unit.repeat(Math.floor(length / unit.length))

test('a million characters in a paragraph, a code block and a table arrive in steps, and none is left out', async () => {
  const message = [
    'p95 &le; 200',
    repeatTo(333_000, `${'Words upon words. '.repeat(10)}**mark** `),
    fenced('ts', repeatTo(333_000, 'const mark = await relay.ask(question, { wait: 25, retries: 3 })\n')),
    `| name | note |\n|---|---|\n${repeatTo(333_000, `| mark | ${'a long cell '.repeat(12)} |\n`)}`,
  ].join('\n\n')
  const { page } = await inbox.read({ message })
  await page.getByRole('textbox').fill('Typed meanwhile')
  await page.locator('.markdown[aria-busy=false]:not(:has([aria-busy=true]))').waitFor()

  const shown = await page.locator('.markdown').evaluate((element) => ({
    marks: element.textContent.split('mark').length,
    start: element.textContent.slice(0, 9),
    plain: element.querySelector('.plain') !== null,
    longestStep: Math.max(
      ...[...element.querySelectorAll('.later:not(:has(.later))')].map((step) => step.textContent.length),
    ),
  }))
  expect(shown).toMatchObject({ marks: message.split('mark').length, start: 'p95 ≤ 200', plain: false })
  expect(shown.longestStep).toBeGreaterThan(0)
  expect(shown.longestStep).toBeLessThan(20_000)
})

test('Markdown that the parser cannot finish is shown whole as plain text, and can be answered', async () => {
  const message = `${repeatTo(999_000, '_a*')} the end`
  const { id } = (await inbox.user.agent.post('/questions', { message })).body
  const page = await inbox.open('/healthz')
  await page.clock.install()
  await page.goto(`/q/${id}`)
  await page.getByText('Meanwhile, here is its plain text').waitFor()
  await page.clock.fastForward(21_000)
  await page.getByText('all of it is shown as plain text').waitFor()
  await page.locator('.markdown[aria-busy=false]').waitFor()
  expect((await page.locator('.markdown .plain').allTextContents()).join('') === message).toBe(true)

  await page.getByRole('textbox').fill('Send less')
  await page.getByRole('button', { name: 'Send', exact: true }).click()
  expect((await inbox.user.agent.get(`/questions/${id}?wait=30`)).body.answer.text).toBe('Send less')
})
