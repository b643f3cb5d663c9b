import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, inject, test } from 'vitest'
import { loadConfig } from '../../apps/relay/src/config/index.ts'
import { run } from '../support/deployment.ts'

const home = mkdtempSync(join(tmpdir(), 'beckon-compose-'))
afterAll(() => rmSync(home, { recursive: true }))

async function project(args, variables = {}) {
  const command = ['--env-file', '/dev/null', ...args, 'config', '--format', 'json']
  return JSON.parse(await run(inject('compose'), command, { env: { HOME: home, ...variables } }))
}
const services = async (args, variables?) => (await project(args, variables)).services
const configOf = async ({ environment }) =>
  (await loadConfig({}, { variables: environment, home, cwd: home, platform: 'linux' })).config
const validateCaddy = ({ environment, volumes }) =>
  run(inject('caddy'), ['validate', '--config', volumes[0].source], { env: { HOME: home, ...environment } })

test('with no settings, Compose runs the relay alone, on loopback', async () => {
  const { relay, ...others } = await services([])
  expect(others).toEqual({})
  expect(relay.ports).toMatchObject([{ host_ip: '127.0.0.1', target: 7337 }])
  expect((await configOf(relay)).publicUrl).toBe(null)
})

test('a domain and the https profile add Caddy and set the public URL', async () => {
  const { relay, caddy } = await services(['--profile', 'https'], { BECKON_DOMAIN: 'beckon.example' })
  expect((await configOf(relay)).publicUrl).toBe('https://beckon.example')
  await validateCaddy(caddy)
})

test('the PostgreSQL file runs two equal relays behind Caddy, and has no default password', async () => {
  const file = ['--file', 'deploy/docker-compose.postgres.yml']
  const variables = { BECKON_DOMAIN: 'beckon.example', POSTGRES_PASSWORD: 'p@ss/word' }
  await expect(services(file, { ...variables, POSTGRES_PASSWORD: '' })).rejects.toThrow('long random password')
  const all = await services(file, variables)
  expect(all['relay-1']).toEqual(all['relay-2'])
  expect((await configOf(all['relay-1'])).databaseUrl).toContain('@postgres:5432')
  await validateCaddy(all.caddy)
  const hardened = { read_only: true, cap_drop: ['ALL'], security_opt: ['no-new-privileges:true'] }
  for (const [name, service] of Object.entries(all)) expect(service, name).toMatchObject(hardened)
  expect(all.postgres.user).toBe('postgres')
})

test.each(['docker-compose.yml', 'deploy/docker-compose.postgres.yml'])(
  'in %s Caddy has an IPv6 network',
  async (file) => {
    const variables = { BECKON_DOMAIN: 'beckon.example', POSTGRES_PASSWORD: 'password' }
    const { services, networks } = await project(['--file', file, '--profile', 'https'], variables)
    expect(Object.keys(services.caddy.networks).map((name) => networks[name].enable_ipv6)).toEqual([true, undefined])
  },
)
