import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { signIn } from '../support/api.ts'
import { createDesk, systemctl } from '../support/desk.ts'
import { launchFrom } from '../support/launcher.ts'
import { playClaude } from '../support/played-claude.ts'
import { password, relayProgram } from '../support/relay-process.ts'

const unit = '.config/systemd/user/beckon-launcher.service'

test('`up` offers the launcher, which a service keeps through an update and a reboot, until its last folder goes', async () => {
  const desk = await createDesk({ variables: { ANTHROPIC_API_KEY: 'made-up-key' } })
  // A service does not get the PATH of whoever starts it.
  desk.standIn('systemctl', `PATH="${desk.bin}"\n${systemctl}`)
  const claude = playClaude(desk.path('tools'))
  desk.env.PATH += `:${desk.path('tools')}`
  for (const folder of ['shop', 'blog']) mkdirSync(desk.path(folder))
  const beckon = (...args) => spawnSync('beckon', args, { env: desk.env, cwd: desk.home, encoding: 'utf8' })
  const status = () => JSON.parse(beckon('launcher', 'status', '--json').stdout)
  await desk.addUser('ada')

  async function up(reply) {
    const terminal = desk.terminal(`node ${relayProgram} up --port ${desk.port}`)
    await terminal.answer('Go ahead?', 'y')
    await terminal.answer('start agents on this machine', reply)
    if (reply) await terminal.answer('Which folder?', '~/shop')
    expect(await terminal.done, terminal.screen()).toBe(0)
  }
  await up('')
  expect(beckon('launcher', 'allow', 'shop')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('needs a terminal'),
  })
  expect(status()).toMatchObject({ running: false, folders: [] })
  await desk.relay(['down'])
  await up('y')
  const first = status()
  expect(first).toMatchObject({
    running: true,
    folders: [desk.path('shop')],
    clients: ['claude-code'],
    autostart: 'systemd',
  })
  expect(desk.read('.beckon/launcher/settings.json') + desk.read(unit)).not.toContain('made-up-key')

  const ada = await signIn(desk.url, 'ada', password)
  const app = launchFrom(ada)
  const folders = async () => (await app.online()).folders
  expect(await desk.terminal(`beckon launcher allow "${desk.path('blog')}"`).done).toBe(0)
  await expect.poll(folders).toEqual([desk.path('shop'), desk.path('blog')])
  expect(await app.start('Paint the shed')).toMatchObject({ state: 'started', error: null })

  expect(beckon('update').status).toBe(0)
  const second = status()
  expect([second.running, second.pid === first.pid, claude.calls('stop')]).toEqual([true, false, []])

  process.kill(second.pid, 'SIGKILL')
  await expect.poll(() => status().running).toBe(false)
  expect(beckon('doctor').stdout).toContain('Launcher: it is not running')
  spawnSync('systemctl', ['--user', 'start', 'beckon-launcher.service'], { env: desk.env, stdio: 'ignore' })
  expect(await app.start('Paint it again')).toMatchObject({ state: 'started' })

  expect(beckon('launcher', 'remove', 'shop').status).toBe(0)
  expect(await app.start('Not there', { folder: desk.path('shop') })).toMatchObject({ cause: 'folder_not_allowed' })
  expect(claude.calls('stop')).toEqual([])
  expect(beckon('launcher', 'remove', 'blog').stdout).toMatch(/the launcher has stopped.*was ended.*was ended/s)
  expect(claude.calls('stop')).toHaveLength(2)
  await expect
    .poll(async () => (await ada.get('/runs')).body.items)
    .toMatchObject(Array(2).fill({ state: 'ended', stall: null }))
  expect([status().running, existsSync(desk.path(unit)), await app.machines()]).toEqual([false, false, []])
})
