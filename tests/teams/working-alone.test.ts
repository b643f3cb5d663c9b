import { expect, test } from 'vitest'
import { button, shown, useInbox } from '../support/browser-inbox.ts'
import { softPasskey } from '../support/passkeys.ts'

const inbox = useInbox()

const forTeams = /.*(team|\bvot(e|ing)|approvals|sign-on|hand over|claim|团队|队友|投票|单点登录|转交|认领).*/gi

/** Each screen, with a text that comes last on it, and the button of a dialog that is worth opening. */
const screens = (question) => [
  { path: '/', last: /Ship it/ },
  { path: `/q/${question.id}`, opens: /^(Details|详情)$/, last: /No notification|没有发送通知/ },
  { path: `/agents/${question.run.id}`, last: /Ship it/ },
  { path: '/history', opens: /^(Export or delete|导出或删除)$/, last: /CSV/ },
  { path: '/settings', last: /^(Account|账户)$/ },
  { path: '/settings/general', last: /^(Check-ins|回访)$/ },
  { path: '/settings/notifications', opens: /^(Add|添加)$/, last: /^(Add and test|添加并测试)$/ },
  { path: '/settings/agents', opens: /by hand|手动创建/, last: /^(Create token|创建令牌)$/ },
  { path: '/settings/account', opens: /^(Delete account|删除账户)/, last: /Require a passkey|必须使用通行密钥/ },
  { path: '/settings/admin', opens: /^(Invite|邀请)$/, last: /Last signed in|Has not signed in|上次登录|未登录/ },
  { path: '/settings/admin/audit', last: /Passkey added|添加通行密钥/ },
]

test('someone who is alone on a relay reads nothing of teams, votes or single sign-on, in either language', async () => {
  expect((await softPasskey(`http://localhost:${inbox.relay.port}`).add(inbox.user)).status).toBe(201)
  const question = await inbox.ask()
  const found = []
  for (const locale of ['en-US', 'zh-CN']) {
    const page = await inbox.open('/', { locale })
    for (const { path, opens, last } of screens(question)) {
      await page.goto(path)
      if (opens) await page.getByRole('button', { name: opens }).click()
      await shown(page, last)
      await expect.poll(() => page.locator('.spinner').count()).toBe(0)
      found.push(...((await page.locator('body').innerText()).match(forTeams) ?? []).map((line) => `${path}: ${line}`))
    }
  }
  expect(found).toEqual([])
})

test('the admin is offered a team once there is a second user', async () => {
  await inbox.relay.addUser('lin')
  const page = await inbox.open('/settings/admin/audit')
  await page.getByRole('combobox').selectOption({ label: 'Teams' })
  await page.getByRole('radio', { name: 'Users' }).check()
  await page.getByRole('link', { name: 'Create a team' }).click()
  await button(page, 'New team').waitFor()
})
