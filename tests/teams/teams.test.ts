import { afterAll, expect, test } from 'vitest'
import { expectAccessible, openPage } from '../support/browser.ts'
import { button } from '../support/browser-inbox.ts'
import { launchRelay, password } from '../support/relay-process.ts'

const relay = await launchRelay()
afterAll(() => relay.remove())

const open = (options) => openPage(relay, options)
const dialog = (page) => page.getByRole('dialog')
const ask = async (user, body) => (await user.agent.post('/questions', body)).body

/** The first member owns it. */
async function addTeam(name, [owner, ...members]) {
  const { id } = (await owner.post('/teams', { name })).body
  for (const member of members) {
    const { url } = (await owner.post('/invitations', { team: name })).body
    await member.post('/invitations/join', { code: url.split('#')[1] })
  }
  return id
}

async function createTeamAndInvite(page, name) {
  await page.getByRole('link', { name: /^Admin/ }).click()
  await page.getByRole('link', { name: 'Create a team' }).click()
  await button(page, 'New team').click()
  await page.getByLabel('Team name').fill(name)
  await button(page, 'Create team').click()
  await button(page, 'Invite').click()
  await button(page, 'Make link').click()
  const link = new URL(await page.locator('dialog code').innerText())
  await button(page, 'Done').click()
  return link.pathname + link.hash
}

test('two people: an invitation, an escalation, a claim, and a race to answer that loses no draft', async () => {
  const ada = await relay.addUser('ada', { admin: true })
  await relay.addUser('colleague')
  const adas = await open({ user: ada, size: 'desktop', path: '/settings' })
  await adas.getByRole('link', { name: /Account/ }).waitFor()
  expect(await adas.getByRole('link', { name: /Teams/ }).count()).toBe(0)

  const lins = await open({ path: await createTeamAndInvite(adas, 'platform') })
  await lins.getByLabel('Name', { exact: true }).fill('lin')
  await lins.getByLabel('Password', { exact: true }).fill(password)
  await button(lins, 'Create account').click()
  await button(adas, 'Manage lin').waitFor()
  await expectAccessible(adas)

  await adas.goBack()
  await adas.getByLabel('Your cover').selectOption('lin')
  await adas.getByLabel('Escalate', { exact: true }).selectOption('5')
  await expect.poll(async () => (await ada.get('/escalation')).body).toMatchObject({ cover: 'lin', afterMinutes: 5 })
  await expectAccessible(adas)
  // The app offers nothing shorter than a minute.
  await ada.patch('/escalation', { afterMinutes: 0.01 })
  const question = await ask(ada, { message: 'Drop the old table?', options: [{ label: 'Drop' }, { label: 'Keep' }] })

  await lins.getByRole('link', { name: /Drop the old table/ }).click()
  await lins.getByText('Escalated to lin').waitFor()
  await adas.goto(`/q/${question.id}`)
  await button(lins, 'Claim').click()
  await adas.getByText('Claimed by lin').last().waitFor()
  await button(lins, 'Release claim').waitFor()
  await expectAccessible(lins)

  await adas.getByLabel('Your answer').fill('Keep it until Friday')
  await lins.getByLabel('Your answer').fill('Drop it, there is a backup')
  const people = [
    { name: 'ada', page: adas, text: 'Keep it until Friday' },
    { name: 'lin', page: lins, text: 'Drop it, there is a backup' },
  ]
  // Neither answer leaves its browser until both have been sent.
  const sent = []
  for (const { page } of people) await page.route('**/answer', (route) => sent.push(route))
  for (const { page } of people) await button(page, 'Send').click()
  await expect.poll(() => sent.length).toBe(2)
  await Promise.all(sent.map((route) => route.continue()))

  const { answer } = (await ada.agent.get(`/questions/${question.id}?wait=30`)).body
  const [winner, loser] = answer.by === 'ada' ? people : people.toReversed()
  expect(answer.text).toBe(winner.text)
  await loser.page.getByText(`Answered by ${winner.name}`).waitFor()
  await loser.page.getByText(winner.text).waitFor()
  expect(await loser.page.getByLabel('Your draft').inputValue()).toBe(loser.text)
  await expectAccessible(loser.page)
  await loser.page.reload()
  expect(await loser.page.getByLabel('Your draft').inputValue()).toBe(loser.text)
})

test('in Chinese, on a phone: typing renews a claim; handing over with a comment, going away and coming back', async () => {
  const [mei, bo] = [await relay.addUser('mei'), await relay.addUser('bo')]
  await addTeam('前端', [mei, bo])
  const question = await ask(mei, { message: '要升级构建工具吗？' })
  const page = await open({ user: mei, locale: 'zh-CN', path: `/q/${question.id}` })

  await button(page, '认领').click()
  await button(page, '取消认领').waitFor()
  const claimedUntil = async () => (await mei.get(`/questions/${question.id}`)).body.claim.until
  const first = await claimedUntil()
  // The app takes its time from each ping of the stream, so the clock is moved in the same task as the typing.
  await page.getByLabel('你的回答').evaluate((box) => {
    const { now } = Date
    Date.now = () => now() + 6 * 60_000
    box.value = '嗯'
    box.dispatchEvent(new InputEvent('input', { bubbles: true }))
    Date.now = now
  })
  await expect.poll(claimedUntil).toBeGreaterThan(first)

  await button(page, '转交').click()
  await page.getByLabel('转交给').selectOption('bo')
  await page.getByLabel('附言').fill('你更熟悉这部分')
  await expectAccessible(page)
  await button(dialog(page), '转交').click()
  await page.getByText('已转交给 bo').waitFor()
  expect((await bo.get(`/questions/${question.id}`)).body).toMatchObject({
    forMe: true,
    recipients: [{ by: 'mei', comment: '你更熟悉这部分' }],
  })

  await page.goto('/settings/teams')
  await page.getByLabel('我的代班人').selectOption('前端')
  await page.getByRole('switch', { name: '我已离开' }).click()
  await expect.poll(async () => (await mei.get('/escalation')).body.away).toBe(true)
  await page.goto('/')
  await page.getByText('你已离开，问题会发给 前端。').waitFor()
  await button(page, '我回来了').click()
  await expect.poll(async () => (await mei.get('/escalation')).body.away).toBe(false)
})

test('an owner renames a team, passes it on and leaves, and the new owner removes a member and deletes it', async () => {
  const [kim, joe, sam] = [await relay.addUser('kim'), await relay.addUser('joe'), await relay.addUser('sam')]
  const path = `/settings/teams/${await addTeam('ops', [kim, joe, sam])}`
  const page = await open({ user: kim, path })

  await button(page, 'Rename').click()
  await page.getByLabel('Team name').fill('joe')
  await page.keyboard.press('Enter')
  await dialog(page).getByText('already called').waitFor()
  await page.getByLabel('Team name').fill('sre')
  await page.keyboard.press('Enter')
  await page.getByRole('heading', { name: 'sre', exact: true }).waitFor()

  async function confirm(page, action) {
    await button(page, action).click()
    await button(page.getByRole('dialog', { name: /\?$/ }), action).click()
  }
  await confirm(page, 'Leave team')
  await page.getByText('Make another member an owner first').waitFor()
  await button(page, 'Manage joe').click()
  await page.getByRole('switch', { name: 'Owner' }).click()
  await expect.poll(async () => (await joe.get('/teams')).body.items[0].owner).toBe(true)
  await button(dialog(page), 'Close').click()
  await confirm(page, 'Leave team')
  await page.getByText('You are in no team').waitFor()

  const joes = await open({ user: joe, size: 'desktop', path })
  await button(joes, 'Manage sam').click()
  await confirm(joes, 'Remove from team')
  await button(joes, 'Manage sam').waitFor({ state: 'detached' })
  await confirm(joes, 'Delete team')
  await joes.getByText('You are in no team').waitFor()
})

/** The texts that reach past the screen, or past a box around them that does not cut them short with an ellipsis. */
function overflowingTexts(name) {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)
  const found = []
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (!node.textContent.includes(name) || !node.parentElement.checkVisibility()) continue
    const range = document.createRange()
    range.selectNode(node)
    const { left, right } = range.getBoundingClientRect()
    for (let box = node.parentElement; box; box = box.parentElement) {
      const { textOverflow, display } = getComputedStyle(box)
      const edge = box.getBoundingClientRect()
      if (textOverflow === 'ellipsis' && edge.right <= innerWidth) break
      if (display === 'contents' || edge.width <= 1 || (right <= edge.right + 1 && left >= edge.left - 1)) continue
      found.push(`${box.tagName}.${box.className}: ${node.textContent.replace(name, '…')}`)
      break
    }
  }
  return found
}

test('names of 64 characters fit on a phone, the away notice leads the inbox, and the Admin page keeps up', async () => {
  const long = 'W'.repeat(63)
  const [root, mate] = [await relay.addUser(`${long}1`, { admin: true }), await relay.addUser(`${long}2`)]
  const teamId = await addTeam(`${long}3`, [root, mate])
  const handed = await ask(mate, { message: 'Handed?' })
  await mate.post(`/questions/${handed.id}/hand-over`, { to: root.name, comment: 'Yours' })
  await mate.put(`/questions/${handed.id}/claim`)
  const answered = await ask(mate, { message: 'Answered?', to: `${long}3` })
  await mate.post(`/questions/${answered.id}/answer`, { text: 'Yes' })
  await root.post('/tokens', { team: `${long}3` })
  await root.post('/invitations', { team: `${long}3` })
  await root.patch('/escalation', { cover: `${long}3`, away: true })

  const page = await open({ user: root })
  async function expectFits(path, lastToLoad) {
    if (path) await page.goto(path)
    await lastToLoad.first().waitFor()
    expect.soft(await page.evaluate(overflowingTexts, long), path).toEqual([])
  }
  await page.getByText('Which ones').click()
  await expectFits(undefined, page.getByText('someone else has claimed it'))
  const topOf = async (text) => (await page.getByText(text).boundingBox()).y
  expect(await topOf('but 1 stays with you')).toBeLessThan(await topOf('Handed?'))
  await page.getByRole('link', { name: `From ${mate.name} · Yours` }).waitFor()
  await expectAccessible(page)
  await expectFits(`/q/${handed.id}`, button(page, 'Hand over'))
  await expectFits(`/q/${answered.id}`, page.getByText('Answered by'))
  await expectFits('/history', page.getByText('Answered?'))
  await expectFits('/settings/account', page.getByText(long))
  await expectFits('/settings/agents', page.getByText(long))
  await expectFits('/settings/teams', page.getByRole('switch'))
  await expectFits(`/settings/teams/${teamId}`, button(page, 'Revoke'))

  await expectFits('/settings/admin', page.getByRole('button', { name: mate.name }))
  await root.patch(`/users/${mate.id}`, { disabled: true })
  await page.getByRole('button', { name: mate.name }).getByText('Disabled').click()
  await expectFits(undefined, dialog(page))
  await expectFits('/settings/admin/audit', page.getByText(`Question answered · ${mate.name}`))
  await root.delete(`/teams/${teamId}/members/${mate.id}`)
  await page.getByText(`Removed from a team · ${mate.name}`).waitFor()
})
