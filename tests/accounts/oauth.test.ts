import { auth } from '@modelcontextprotocol/client'
import { expect, test } from 'vitest'
import { expectAccessible } from '../support/browser.ts'
import { button, useInbox } from '../support/browser-inbox.ts'
import { oauthProvider } from '../support/oauth.ts'

const inbox = useInbox()

test('a person sees where the code will go, approves, and finds the client among their tokens', async () => {
  const provider = oauthProvider(`${inbox.relay.url}/healthz`)
  const serverUrl = `${inbox.relay.url}/mcp`
  await auth(provider, { serverUrl })

  const page = await inbox.open(`/authorize${provider.sentTo.search.replace('healthz', 'elsewhere')}`)
  await page.getByText('it did not register the address').waitFor()
  await page.goto(provider.sentTo.href)
  await page.getByText(provider.redirectUrl).waitFor()
  await expectAccessible(page)
  await button(page, 'Approve').click()
  await page.waitForURL(/\/healthz\?code=/)

  const { code: authorizationCode, iss } = Object.fromEntries(new URL(page.url()).searchParams)
  expect(await auth(provider, { serverUrl, authorizationCode, iss })).toBe('AUTHORIZED')
  await page.goto('/settings/agents')
  await page.getByText('Cloud agent').waitFor()
})
