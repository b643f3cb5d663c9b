import { randomUUID } from 'node:crypto'

const run = (project, branch, client) => ({
  id: randomUUID(),
  project,
  branch,
  client,
  host: 'workstation',
  directory: `/home/dev/${project}`,
  aliveSeconds: 3600,
})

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
    run: run('docs-site', 'main', 'cursor-vscode'),
    waitSeconds: 300,
    message: 'Search now works offline and all 214 tests pass. Is there anything else before I open the pull request?',
  },
  {
    run: run('mobile-app', 'v4.2', 'claude-code'),
    waitSeconds: 360,
    lifeSeconds: 360,
    kind: 'permission',
    title: 'Allow Bash?',
    message: '```sh\ngit push --force-with-lease origin v4.2\n```',
    options: [{ label: 'Allow' }, { label: 'Deny' }],
  },
  {
    run: run('infra', 'bump-postgres', 'gemini'),
    waitSeconds: 300,
    cancelled: true,
    message: 'Staging has run on PostgreSQL 17 for a day without errors. Should I schedule production for Tuesday?',
    options: [{ label: 'Yes' }, { label: 'Not yet' }],
  },
]

/** Fills a user's inbox with made-up questions, through the API that agents use. */
export async function stageInbox(user) {
  await user.patch('/settings', {
    quickReplies: ['Go ahead', 'Add a test first', 'Explain the trade-off'],
    remoteMode: true,
  })
  const asked = []
  for (const { waitSeconds, cancelled, ...question } of questions) {
    const call = { id: randomUUID(), waitSeconds }
    const { body } = await user.agent.post('/questions', { ...question, call })
    if (cancelled) await user.agent.post(`/questions/${body.id}/calls/${call.id}/end`, { reason: 'cancelled' })
    asked.push(body)
  }
  return asked
}

const controls = ['pause', 'resume', 'stop']
const stalled = (kind, message) => ({
  state: kind === 'turn_ended' ? 'idle' : 'stuck',
  stall: { id: kind, kind, message },
})

const agents = [
  [run('storefront', 'retries', 'claude-code'), 'Find out why checkouts time out', ['Read src/checkout/charge.ts']],
  [
    run('docs-site', 'search', 'codex'),
    'Make search work offline',
    ['Run npm test'],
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
    ['Read db/schema.sql', 'Edit db/backfill.sql', 'Run make migrate-dry-run'],
  ],
  [run('mobile-app', 'v4.2', 'claude-code'), 'Prepare the 4.2 release notes', ['Edit CHANGELOG.md']],
  [run('design-system', 'tokens', 'opencode'), 'Move the colours to tokens', ['Search for #[0-9a-f]{6}']],
  [run('search', 'reindex', 'claude-code'), 'Speed up the nightly reindex', ['Run ./bench.sh --rows 1e6']],
  [run('auth', 'passkeys', 'codex'), 'Add passkeys to sign-in', ['Edit src/sign-in/passkey.ts']],
  [run('ledger', 'rounding', 'claude-code'), 'Fix rounding of refunds', ['Run cargo test refunds']],
  [run('website', 'pricing', 'gemini'), 'Translate the pricing page', ['Write locales/de/pricing.json']],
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

export async function stageReview({ agent }) {
  const attachments = [(await agent.post('/attachments?name=working.diff', Buffer.from(change))).body.id]
  const run = { id: 'review', project: 'shop', branch: 'tax', client: 'codex', aliveSeconds: 600 }
  const options = [{ label: 'Commit' }, { label: 'Not yet' }]
  return (await agent.post('/questions', { message: 'Tax now goes by country. Commit?', options, attachments, run }))
    .body
}
