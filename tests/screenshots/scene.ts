import { randomUUID } from 'node:crypto'
import { messageOf, partsOf } from '@beckon/contract/tool-use'

const run = (project, branch, client) => ({
  id: randomUUID(),
  project,
  branch,
  client,
  host: 'workstation',
  directory: `/home/dev/${project}`,
  aliveSeconds: 3600,
})

const permission = { tool: 'Bash', input: { command: 'git push origin v4.2', description: 'Push the release branch' } }

const questions = [
  {
    run: run('storefront', 'retries', 'claude-code'),
    waitSeconds: 900,
    title: 'Retry failed payments?',
    message: [
      'About **2% of checkouts** time out at the payment provider. A retry fixes most, but could charge twice.',
      '```diff\n- await charge(order)\n+ await retry(3, () =>\n+   charge(order, { key: order.id }))\n```',
    ].join('\n\n'),
    options: [
      { label: 'Retry with an idempotency key', description: 'The provider drops duplicates', recommended: true },
      { label: 'Ask the customer to try again', description: 'No risk, but some will leave' },
      { label: 'Leave it for now' },
    ],
  },
  {
    run: run('billing-api', 'invoices-v2', 'codex'),
    waitSeconds: 420,
    message: 'The migration is ready. Which tables should I backfill tonight?',
    multiple: true,
    options: [{ label: 'invoices' }, { label: 'credit_notes' }],
  },
  {
    run: run('mobile-app', 'v4.2', 'claude-code'),
    waitSeconds: 3600,
    lifeSeconds: 3600,
    kind: 'permission',
    title: 'Allow Bash?',
    message: messageOf(partsOf(permission)),
    permission,
    options: [
      { label: 'Allow' },
      { label: 'Deny' },
      { label: 'Allow for this session', description: 'Bash(git push:*)' },
      { label: 'Deny and stop' },
    ],
  },
]

const controls = ['pause', 'resume', 'stop']
const stalled = (kind, message, more = {}) => ({
  state: kind === 'turn_ended' ? 'idle' : 'stuck',
  stall: { id: kind, kind, message, ...more },
})

const shop = run('shop', 'tax', 'claude-code')
const story = [
  { text: 'Read: src/cart.ts' },
  { text: 'Grep: 1.19' },
  { kind: 'words', text: 'The German rate is fixed in `total`. I will look it up by country.' },
  { text: 'Write: src/tax.ts' },
  { text: 'Edit: src/cart.ts' },
  { text: 'Bash: npm test' },
  { kind: 'failure', text: 'Bash: npm test', output: 'total › France\nExpected 120, received 119' },
  { kind: 'words', text: 'The total still used the old rate.' },
  { text: 'Edit: src/cart.ts' },
  { text: 'Bash: npm test' },
]

/** Fills a user's inbox with made-up questions, a prompt, an error and a report, through the API that agents use. */
export async function stageInbox(user) {
  await user.patch('/settings', {
    quickReplies: ['Go ahead', 'Add a test first', 'Explain the trade-off'],
    remoteMode: true,
    sendsWords: true,
  })
  const asked = []
  for (const { waitSeconds, ...question } of questions) {
    asked.push((await user.agent.post('/questions', { ...question, call: { id: randomUUID(), waitSeconds } })).body)
  }
  const report = (progress) => user.agent.post(`/runs/${shop.id}/progress`, { run: shop, controls, ...progress })
  const steps = story.map((step) => ({ ...step, at: Date.now() }))
  await report({ sequence: 1, state: 'working', task: 'Charge tax by country', steps })
  const changes = { files: 2, added: 2, removed: 1 }
  await report({
    sequence: 2,
    ...stalled('turn_ended', 'Tax now goes by country, and all 214 tests pass.', { changes }),
  })
  const infra = run('infra', 'bump-postgres', 'gemini')
  const failure = stalled('error', 'The API’s rate limit was reached.')
  await user.agent.post(`/runs/${infra.id}/progress`, { run: infra, sequence: 1, ...failure })
  return { question: asked[0], prompt: asked.at(-1), run: shop }
}

const agents = [
  [run('storefront', 'retries', 'claude-code'), 'Find out why checkouts time out', ['Read: src/checkout/charge.ts']],
  [
    run('docs-site', 'search', 'codex'),
    'Make search work offline',
    ['Bash: npm test'],
    stalled('turn_ended', 'Search works offline, and all 214 tests pass.'),
  ],
  [
    run('infra', 'bump-postgres', 'gemini'),
    'Upgrade staging to PostgreSQL 17',
    [],
    stalled('error', 'The API’s rate limit was reached.'),
  ],
  [
    run('billing-api', 'invoices-v2', 'codex'),
    'Backfill the invoice tables',
    ['Read: db/schema.sql', 'Edit: db/backfill.sql', 'Bash: make migrate-dry-run'],
  ],
  [run('mobile-app', 'v4.2', 'claude-code'), 'Prepare the 4.2 release notes', ['Edit: CHANGELOG.md']],
  [run('design-system', 'tokens', 'opencode'), 'Move the colours to tokens', ['Grep: #[0-9a-f]{6}']],
  [run('search', 'reindex', 'claude-code'), 'Speed up the nightly reindex', ['Bash: ./bench.sh --rows 1e6']],
  [run('auth', 'passkeys', 'codex'), 'Add passkeys to sign-in', ['Edit: src/sign-in/passkey.ts']],
  [run('ledger', 'rounding', 'claude-code'), 'Fix rounding of refunds', ['Bash: cargo test refunds']],
  [run('website', 'pricing', 'gemini'), 'Translate the pricing page', ['Write: locales/de/pricing.json']],
]

/** Gives a user ten made-up agents in remote mode, through the API that their hooks use. Returns their runs. */
export async function stageAgents(user) {
  await user.patch('/settings', { remoteMode: true })
  for (const [run, task, steps, more] of agents) {
    await user.agent.post(`/runs/${run.id}/progress`, {
      run,
      sequence: 1,
      state: 'working',
      task,
      steps,
      controls,
      ...more,
    })
  }
  const { waitSeconds, ...question } = questions[0]
  await user.agent.post('/questions', { ...question, run: agents[0][0], call: { id: randomUUID(), waitSeconds } })
  return agents.map(([run]) => run)
}

const change = `diff --git a/src/cart.ts b/src/cart.ts
--- a/src/cart.ts
+++ b/src/cart.ts
@@ -12,3 +12,3 @@
 export function total(cart: Cart) {
   const net = sum(cart.items)
-  return round(net * 1.19)
+  return round(net * rateOf(cart))
diff --git a/src/tax.ts b/src/tax.ts
new file mode 100644
--- /dev/null
+++ b/src/tax.ts
@@ -0,0 +1 @@
+const rateOf = (c) => rates[c.country]
`

/** Plays the machine of the run in the inbox, and replies to the next request for its changes. */
export async function replyWithChanges({ agent }) {
  const known = { remoteMode: true, sendsWords: true }
  const { changes } = (await agent.post(`/runs/${shop.id}/watch?wait=30`, { known })).body
  const diff = { patch: change, warnings: [], from: Date.now(), late: false, shared: false, olderCommits: false }
  await agent.put(`/changes/${changes[0].id}`, { diff })
}

export async function stageReview({ agent }) {
  const attachments = [(await agent.post('/attachments?name=working.diff', Buffer.from(change))).body.id]
  const run = { id: 'review', project: 'shop', branch: 'tax', client: 'codex', aliveSeconds: 600 }
  const options = [{ label: 'Commit' }, { label: 'Not yet' }]
  return (await agent.post('/questions', { message: 'Tax now goes by country. Commit?', options, attachments, run }))
    .body
}
