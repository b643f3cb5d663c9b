import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { asToken, signIn } from '../support/api.ts'
import { run, startServer } from '../support/deployment.ts'
import { png } from '../support/images.ts'
import { password, relayProgram } from '../support/relay-process.ts'

/** The relay on a small disk that only it and its admin commands can see. This needs root, as the image does. */
async function startOnSmallDisk() {
  const home = mkdtempSync(join(tmpdir(), 'beckon-disk-'))
  const env = { PATH: process.env.PATH, HOME: home, BECKON_DATA_DIR: home, BECKON_PORT: '0' }
  const script = 'mount -t tmpfs -o size=8m tmpfs "$HOME" && exec "$@"'
  const command = ['--mount', 'sh', '-c', script, 'sh', process.execPath, relayProgram, 'serve']
  const relay = await startServer('unshare', command, { env, cwd: tmpdir() })
  onTestFinished(async () => {
    await relay.stop()
    rmSync(home, { recursive: true })
  })
  const enter = ['--mount', '--target', String(relay.pid), process.execPath, relayProgram]
  const admin = (args, input?) => run('nsenter', [...enter, ...args], { env, input })
  return { url: relay.url, home, disk: `/proc/${relay.pid}/root${home}`, admin }
}

test('a full disk refuses writes clearly and loses nothing, and the relay recovers once there is room', async () => {
  const { url, home, disk, admin } = await startOnSmallDisk()
  await admin(['user', 'add', 'ada', '--password-stdin'], password)
  const agent = asToken(url, (await admin(['token', 'create', '--user', 'ada'])).trim())
  const ada = await signIn(url, 'ada', password)
  const first = (await agent.post('/questions', { message: 'Before' })).body
  expect(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(9 * 2 ** 20))).toThrow('ENOSPC')

  const long = 'x'.repeat(50_000)
  const replies = await Promise.all([
    ...Array.from({ length: 10 }, () => agent.post('/questions', { message: long })),
    agent.post('/attachments', png({ bytes: 500_000 })),
    ada.post(`/questions/${first.id}/answer`, { text: long }),
  ])
  for (const { status, body } of replies) expect([status, body.error?.code]).toEqual([507, 'storage_full'])
  expect((await fetch(`${url}/healthz`)).status).toBe(503)
  expect((await ada.get('/questions?state=open')).body.items).toMatchObject([{ id: first.id }])
  expect((await agent.get(`/questions/${first.id}`)).body.state).toBe('open')

  const oneLine = { code: 1, stderr: expect.stringMatching(/^beckon-relay: .*(full|space).*\n$/) }
  await expect(admin(['backup', join(home, 'backup.db')])).rejects.toMatchObject(oneLine)
  await expect(admin(['token', 'create', '--user', 'ada'])).rejects.toMatchObject({ ...oneLine, stdout: '' })
  expect(readdirSync(disk).filter((name) => name.startsWith('backup'))).toEqual([])

  rmSync(join(disk, 'filler'))
  expect((await fetch(`${url}/healthz`)).status).toBe(200)
  expect((await ada.post(`/questions/${first.id}/answer`, { text: long })).status).toBe(200)
  expect((await agent.post('/questions', { message: long })).status).toBe(201)
})
