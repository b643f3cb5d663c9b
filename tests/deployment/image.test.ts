import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest'
import { expectWholeLoop, run, startServer } from '../support/deployment.ts'
import { freePort } from '../support/ports.ts'

const scratch = mkdtempSync(join(tmpdir(), 'beckon-image-'))
const env = { PATH: process.env.PATH, HOME: scratch, BUILDAH_ISOLATION: 'chroot', BUILDAH_FORMAT: 'docker' }
const storage = ['--storage-driver', 'vfs', '--root', join(scratch, 'root'), '--runroot', join(scratch, 'run')]
const buildah = async (args, input?) => (await run(inject('buildah'), [...storage, ...args], { env, input })).trim()

let image: Record<'Entrypoint' | 'Cmd', string[]> & {
  Volumes: object
  StopSignal: string
  Healthcheck: { Test: string[] }
}
let container: string

/** Debian with Node, and with this machine's way to the npm registry. */
async function makeBase() {
  const base = await buildah(['from', 'scratch'])
  const files = await buildah(['mount', base])
  await run('cp', ['-a', `${inject('debian')}/.`, files])
  await run('cp', ['-a', inject('node'), join(files, 'opt/node')])
  await run('cp', ['/etc/ssl/certs/ca-certificates.crt', join(files, 'opt/authorities.crt')])
  const variables = [
    'PATH=/opt/node/bin:/usr/local/bin:/usr/bin:/bin',
    'NODE_EXTRA_CA_CERTS=/opt/authorities.crt',
    `npm_config_registry=${(await run('npm', ['config', 'get', 'registry'])).trim()}`,
  ]
  await buildah(['config', ...variables.flatMap((variable) => ['--env', variable]), base])
  await buildah(['commit', '--rm', '--quiet', base, 'localhost/node'])
}

beforeAll(async () => {
  await makeBase()
  await buildah(['build', '--pull-never', '--build-arg', 'BASE=localhost/node', '--tag', 'localhost/beckon', '.'])
  image = JSON.parse(await buildah(['inspect', '--type', 'image', 'localhost/beckon'])).Docker.config
  container = await buildah(['from', '--pull-never', 'localhost/beckon'])
}, 1_500_000)

afterAll(() => rmSync(scratch, { recursive: true, force: true }))

test('the image holds the built package and its one driver, and has one volume', async () => {
  const files = await buildah(['mount', container])
  const installed = join(files, 'usr/local/lib/node_modules/beckon')
  expect(readdirSync(installed).sort()).toEqual(['LICENSE', 'dist', 'node_modules', 'package.json'])
  expect(readdirSync(join(installed, 'node_modules'))).toContain('better-sqlite3')
  expect(readdirSync(join(installed, 'node_modules')).length).toBeLessThan(4)
  expect(existsSync(join(files, 'src'))).toBe(false)
  expect(Object.keys(image.Volumes)).toEqual(['/data'])
})

test('it runs the loop as another user than root, reports its health, stops on SIGTERM and keeps its data', async () => {
  // A chroot shares this machine's network, so the relay is kept to loopback.
  const options = ['--env', `BECKON_PORT=${await freePort()}`, '--env', 'BECKON_HOST=127.0.0.1']
  const inside = (command) => ['run', ...options, container, '--', ...command]
  const checkHealth = () => buildah(inside(image.Healthcheck.Test.slice(1)))
  async function start() {
    const server = await startServer(inject('buildah'), [...storage, ...inside([...image.Entrypoint, ...image.Cmd])], {
      env,
    })
    const relayPid = lastDescendant(server.pid)
    const stop = () => {
      if (existsSync(`/proc/${relayPid}`)) process.kill(relayPid, image.StopSignal)
      return server.exited
    }
    onTestFinished(stop)
    return { url: server.url, relayPid, stop }
  }

  const relay = await start()
  expect(readFileSync(`/proc/${relay.relayPid}/status`, 'utf8')).toMatch(/^Uid:\s+1000\b/m)
  await checkHealth()
  const admin = (args, input) => buildah(inside([...image.Entrypoint, ...args]), input)
  const shim = { program: join(await buildah(['mount', container]), 'usr/local/bin/beckon') }
  const ada = await expectWholeLoop({ url: relay.url, admin, shim })
  expect(await relay.stop()).toBe(0)
  await expect(checkHealth()).rejects.toThrow()

  await start()
  expect((await ada.get('/me')).body.name).toBe('ada')
  expect(await buildah(inside(['ls', '/data', '/data/beckon-relay']))).toMatch(/beckon\.db.*config\.jsonc/s)
}, 300_000)

function lastDescendant(pid) {
  const children = readdirSync(`/proc/${pid}/task`).map((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8'),
  )
  const [child] = children.join(' ').split(' ').filter(Boolean)
  return child ? lastDescendant(Number(child)) : pid
}
