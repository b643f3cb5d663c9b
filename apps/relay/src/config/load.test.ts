import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import * as z from 'zod'
import { OperatorError } from '../platform/errors.ts'
import { userDirectories } from './environment.ts'
import { loadConfig } from './load.ts'
import { parseConfig } from './read-file.ts'
import { defaultConfig, settingList } from './settings.ts'
import { configJsonSchema, starterText, writeStarterFile } from './write-file.ts'

const userFile = '.config/beckon-relay/config.jsonc'

function machine(files = {}) {
  const home = mkdtempSync(join(tmpdir(), 'beckon-config-'))
  onTestFinished(() => rmSync(home, { recursive: true }))
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true })
    writeFileSync(join(home, name), content)
  }
  const load = (flags = {}, variables = {}) =>
    loadConfig(flags, { variables, home, cwd: join(home, 'work'), platform: 'linux' })
  return { home, load }
}

const fromFile = async (content) => (await machine({ 'work/config.jsonc': content }).load()).config

describe('where settings come from', () => {
  test("an earlier release's starter file, which shows its defaults in comments, sets no retention", async () => {
    const shown = ['"keep_history_days": 365', '"keep_images_days": 90', '"keep_audit_days": 365']
    const file = `{\n  "$schema": "./config.schema.json",\n${shown.map((line) => `  // ${line},\n`).join('')}}`
    expect(await fromFile(file)).toMatchObject({ keepHistoryDays: 0, keepImagesDays: 0, keepAuditDays: 0 })
  })

  test('a flag beats a variable, which beats the file, and each value names its source', async () => {
    const { home, load } = machine({ [userFile]: '{\n"port": 1,\n"host": "::",\n"quotas": false }' })
    const { config, sources } = await load({ port: '3' }, { BECKON_PORT: '2', BECKON_HOST: '0.0.0.0' })
    expect(config).toMatchObject({ port: 3, host: '0.0.0.0', quotas: false, logLevel: 'info' })
    expect(Object.fromEntries(sources)).toEqual({
      port: '--port',
      host: 'BECKON_HOST',
      quotas: `${join(home, userFile)}:4`,
    })
  })

  test("the named file is read, else the working directory's, else the user's", async () => {
    const { home, load } = machine({
      'a.jsonc': '{"port":1}',
      'work/config.jsonc': '{"port":2}',
      [userFile]: '{"port":3}',
    })
    expect((await load({ config: '../a.jsonc' })).config.port).toBe(1)
    expect((await load({}, { BECKON_CONFIG: '~/a.jsonc' })).config.port).toBe(1)
    expect((await load()).config.port).toBe(2)
    rmSync(join(home, 'work/config.jsonc'))
    expect((await load()).config.port).toBe(3)
    await expect(load({ config: 'absent.jsonc' })).rejects.toThrow(/Cannot read .*absent\.jsonc: no such file/)
  })

  test('an empty variable is unset, and "none" empties a list', async () => {
    const variables = { BECKON_PORT: '', BECKON_TRUSTED_PROXIES: 'none', BECKON_OUTBOUND_ALLOW: 'a.test, B.test:8080' }
    const { config } = await machine({ [userFile]: '{"port":1}' }).load({}, variables)
    expect(config).toMatchObject({ port: 1, trustedProxies: [], outboundAllow: ['a.test', 'b.test:8080'] })
  })

  test('the data directory is relative to whatever named it, and by default to nothing', async () => {
    const { home, load } = machine({ 'etc/b.jsonc': '{"data_dir":"store"}' })
    expect((await load()).config.dataDir).toBe(join(home, '.local/share/beckon-relay'))
    expect((await load({ dataDir: 'store' })).config.dataDir).toBe(join(home, 'work/store'))
    expect((await load({ config: '~/etc/b.jsonc' })).config.dataDir).toBe(join(home, 'etc/store'))
  })

  test.each([
    ['linux', { XDG_CONFIG_HOME: '/etc/xdg' }, '/etc/xdg/beckon-relay'],
    ['darwin', {}, '/home/ada/Library/Application Support/beckon-relay'],
    ['win32', {}, '/home/ada/AppData/Roaming/beckon-relay'],
  ])('%s keeps the file in its own place', (platform, variables, expected) => {
    expect(userDirectories({ platform, variables, home: '/home/ada', cwd: '/' }).config).toBe(expected)
  })
})

describe('a file as people save it', () => {
  const clean =
    '{\n  // 端口\n  "port": 8080,\n  "data_dir": "/srv/数据",\n  "blocked_ips": ["10.0.0.0/8"],\n  "quotas": false\n}\n'
  const utf16 = (text) => Buffer.from(text, 'utf16le')

  test.each([
    ['nothing odd', clean],
    ['a BOM', `\uFEFF${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['UTF-16', utf16(`\uFEFF${clean}`)],
    ['UTF-16 and no BOM', utf16(clean)],
    ['big-endian UTF-16', utf16(`\uFEFF${clean}`).swap16()],
    ['trailing commas', clean.replace('false', 'false,').replace('"]', '",]')],
    ['quoted numbers and switches', clean.replace('8080', '"8080"').replace('false', '"off"')],
    ['one value for a list', clean.replace(/[[\]]/g, '')],
    ['null for a default', clean.replace('{', '{ "public_url": null,')],
  ])('reads the same with %s', async (_, content) => {
    const changed = { port: 8080, dataDir: '/srv/数据', blockedIps: ['10.0.0.0/8'], quotas: false }
    expect(await fromFile(content)).toEqual({ ...defaultConfig, ...changed })
  })

  test.each([
    ['{\n"prot": 1}', /config\.jsonc:2: There is no setting "prot"\. The nearest is "port"/],
    ['{\n\n"publicUrl": "https://a.test"}', /:3: .*nearest is "public_url"/],
    [
      '{"allowed_networks": [\n"10.0.0.0/8",\n"192.168.0.0/33"]}',
      /:3: "allowed_networks" has "192\.168\.0\.0\/33".*CIDR/,
    ],
    ['{"blocked_ips": ["010.0.0.1"]}', /:1: "blocked_ips" has "010\.0\.0\.1"/],
    ['{"port": 70000}', /:1: "port" is 70000, but must be a whole number from 0 to 65535/],
    ['{"public_url": "https://a.test/beckon"}', /no path/],
    ['{"port": 1,\n"port": 2}', /:2: "port" is also set on line 1/],
    ['{"port": 1\n"host": "::"}', /:2: .*comma is missing/],
    ['{"data_dir": "C:\\data"}', /backslash twice/],
    ['[1]', /must be one object/],
    ['{"web_ui": {}}', /ai-intervention-agent.*beckon-relay import/],
    [Buffer.from('{\n"data_dir": "/srv/é"}', 'latin1'), /:2: .*Save the file as UTF-8/],
  ])('%s is refused with the place and the fix', async (content, message) => {
    await expect(fromFile(content)).rejects.toThrow(message)
  })

  test('a bad secret is not repeated in the refusal', async () => {
    const error = await machine()
      .load({}, { BECKON_DATABASE_URL: 'mysql://ada:hunter2@db' })
      .catch((thrown) => thrown)
    expect(error.message).toMatch(/^BECKON_DATABASE_URL must be a URL/)
    expect(error.message).not.toContain('hunter2')
  })

  test('any damage to a file gives settings, or one line that names the place', () => {
    const spliced = fc
      .tuple(fc.nat(clean.length), fc.nat(6), fc.string({ unit: fc.constantFrom(...'{}[]",:/*\\\n0a.é\0') }))
      .map(([at, cut, insert]) => clean.slice(0, at) + insert + clean.slice(at + cut))
    const anyValue = fc.tuple(fc.constantFrom(...settingList), fc.json()).map(([{ key }, json]) => `{"${key}":${json}}`)
    const property = fc.property(fc.oneof(spliced, anyValue), (text) => {
      try {
        parseConfig(text, 'f')
      } catch (error) {
        expect(error).toBeInstanceOf(OperatorError)
        expect(error.message).toMatch(/^f:\d+: [^\n]+$/)
      }
    })
    fc.assert(property, { seed: 8, numRuns: 2000 })
  })
})

describe('the starter file', () => {
  test('changes nothing, and never replaces a file', async () => {
    const { home, load } = machine()
    writeStarterFile(join(home, userFile))
    expect(await load()).toMatchObject({ sources: new Map(), file: { exists: true } })
    writeFileSync(join(home, userFile), '{"port":1}')
    expect(() => writeStarterFile(join(home, userFile))).toThrow('EEXIST')
    expect(readFileSync(join(home, userFile), 'utf8')).toBe('{"port":1}')
  })

  test('holds every setting, each valid for the relay and for the JSON Schema once uncommented', () => {
    const uncommented = starterText().replaceAll('// "', '"')
    expect(() => parseConfig(uncommented, 'f'), 'no relay gets the example as its token').toThrow(/metrics_token/)
    const found = parseConfig(uncommented.replace(/the output of[^"]+/, 'f'.repeat(64)), 'f')
    const values = Object.fromEntries(settingList.map(({ name, key }) => [key, found.get(name).value]))
    const schema = z.fromJSONSchema(configJsonSchema())
    expect(schema.safeParse(values).success).toBe(true)
    expect(schema.safeParse({ prot: 1 }).success).toBe(false)
  })
})
