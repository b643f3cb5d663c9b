import { expect, test } from 'vitest'
import { useInbox } from '../support/browser-inbox.ts'
import { nextQuestion, startCli, variablesFor } from '../support/cli.ts'

const inbox = useInbox()

test('a subagent is named, auto mode is offered, and a decision that the client has not confirmed says so', async () => {
  await inbox.user.patch('/settings', { remoteMode: true })
  const env = variablesFor(inbox.relay, inbox.user)
  const input = JSON.stringify({
    ...{ hook_event_name: 'PermissionRequest', session_id: 'one', cwd: env.HOME },
    ...{ tool_name: 'Bash', tool_input: { command: 'npm test' }, agent_id: 'a1', agent_type: 'reviewer' },
    ...{ permission_mode: 'default', effort: { level: 'medium' } },
  })
  const { done } = startCli(['hook', 'claude-code'], { env, input })
  const { id } = await nextQuestion(inbox.user)
  const page = await inbox.open(`/q/${id}`)
  await page.getByText('reviewer').first().waitFor()
  await page.getByRole('button', { name: /Allow and switch to auto mode/ }).tap()
  expect(JSON.parse((await done).stdout).hookSpecificOutput.decision.updatedPermissions).toEqual([
    { type: 'setMode', mode: 'auto', destination: 'session' },
  ])
  await page.goto(`${inbox.relay.url}/q/${id}`)
  await page.getByText('The client has not confirmed it yet').waitFor()
})

test('a decision that the terminal overtook reads as not applied', async () => {
  const { id, callId } = await inbox.ask({ fromClient: true })
  const page = await inbox.open(`/q/${id}`)
  await page.getByText('Yes', { exact: true }).tap()
  await page.getByRole('button', { name: 'Send', exact: true }).tap()
  await page.getByText('The client has not confirmed it yet').waitFor()
  await inbox.user.agent.post(`/questions/${id}/calls/${callId}/end`, { reason: 'cancelled' })
  await page.getByText('Not applied').waitFor()
})
