import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readConfigFile } from '../../config/read-file.ts'
import { OperatorError } from '../../platform/errors.ts'
import { startRelay } from '../../testing/relay.ts'
import { applyImport } from './command.ts'
import { parseOldFile } from './old-file.ts'
import { planImport } from './plan.ts'

const [jsonc, toml] = ['jsonc', 'toml'].map((type) => readFileSync(`tests/fixtures/intervention-agent.${type}`, 'utf8'))
const plan = (text) => planImport(parseOldFile(text, 'old'), 'old')
const outcome = (text, key) => plan(text).outcomes.find((entry) => entry.key === key)

async function start() {
  const relay = await startRelay()
  const configFile = { path: join(relay.config.dataDir, 'config.jsonc'), exists: true }
  writeFileSync(configFile.path, '{\n  // Mine.\n  "port": 9000,\n}\n')
  const run = (text, userName = 'ADA') => applyImport(relay, plan(text), { userName, configFile })
  return { relay, ada: await relay.addUser('ada'), path: configFile.path, run }
}

test.each([
  ['JSONC', jsonc],
  ['TOML', toml],
])('%s carries over network rules, Bark, sound and texts, and a second import adds nothing', async (_, text) => {
  const { ada, path, run } = await start()
  await run(text)
  await run(text)

  expect((await ada.get('/settings')).body).toMatchObject({
    soundMuted: true,
    soundVolume: 35,
    vibrate: false,
    checkInText: '请稍等。',
    replySuffix: '\n做完再问我。',
    checkInSeconds: null,
  })
  expect((await ada.get('/channels')).body.items).toMatchObject([{ kind: 'bark', options: { answerLinks: false } }])
  expect(Object.fromEntries([...readConfigFile(path)].map(([name, { value }]) => [name, value]))).toEqual({
    port: 9000,
    host: '0.0.0.0',
    allowedNetworks: ['127.0.0.0/8', '::1/128', '10.0.0.0/8'],
    blockedIps: ['10.0.0.9'],
    accessControl: true,
  })
  expect(readFileSync(path, 'utf8')).toContain('// Mine.')
})

test('a read-only file of settings is refused as such, and nothing is imported', async () => {
  const { ada, path, run } = await start()
  const before = readFileSync(path, 'utf8')
  chmodSync(path, 0o400)
  await expect(run(toml)).rejects.toThrow(`Cannot write ${path}: it is read-only. Make it writable`)
  expect(readFileSync(path, 'utf8')).toBe(before)
  expect((await ada.get('/channels')).body.items).toEqual([])
})

test('every key is reported, with no secret, and the warnings name mobile data', () => {
  const { outcomes, warnings } = plan(jsonc)
  expect(outcomes).toHaveLength(25)
  expect(JSON.stringify(outcomes)).not.toContain('DeviceKey')
  expect(warnings.join()).toContain('mobile data')
  expect(outcome(toml, 'feedback.frontend_countdown')).toMatchObject({ carried: false, note: /model turns/ })
  expect(outcome(toml, 'mdns.enabled').carried).toBe(false)
  expect(outcome(toml.replace('blocked_ips', 'bloked_ips'), 'network_security.bloked_ips').note).toContain(
    '.blocked_ips',
  )
})

test('a mistyped key is not called needless, and an action that the old tool accepts is no mistake', () => {
  expect(outcome(toml.replace('bark_action', 'bark_acton'), 'notification.bark_acton').mistyped).toBe(true)
  const actionOf = (value) => plan(toml.replace('action = "url"', `action = "${value}"`)).bark.action
  expect([' Copy', 'none', 'https://example.com/', ''].map(actionOf)).toEqual(['copy', 'url', 'url', 'url'])
})

test('what was switched off stays off, and an empty allow list does not open the relay to all', () => {
  const off = plan(
    toml.replace('bark_enabled = true', 'bark_enabled = false').replace('\nenabled = true', '\nenabled = false'),
  )
  expect(off).toMatchObject({ bark: undefined, paused: true })
  expect(plan('[network_security]\nallowed_networks = []').relay.allowed_networks).toEqual(['127.0.0.0/8', '::1'])
})

test.each([
  ['an unknown user', toml, 'nobody', /no user "nobody"/],
  ['a bad network', toml.replace('10.0.0.9', '10.0.0'), 'ada', /blocked_ips has "10.0.0"/],
  ['a bad Bark server', toml.replace('https://bark.test', 'bark'), 'ada', /Bark|URL/],
  [
    'a mistyped action',
    toml.replace('action = "url"', 'action = "coppy"'),
    'ada',
    /bark_action is "coppy".*none, url or copy/,
  ],
  ['a mistyped language', '[web_ui]\nlanguage = "englsh"', 'ada', /language is "englsh"/],
  ['broken TOML', toml.replace('0042"', '0042'), 'ada', /^old:10: This is not valid TOML(?!.*DeviceKey)/s],
  ['another file', '{"port": 1}', 'ada', /none of ai-intervention-agent's settings/],
])('%s stops the import with nothing changed', async (_, text, userName, message) => {
  const { relay, ada, path, run } = await start()
  const state = async () => [
    readFileSync(path, 'utf8'),
    readdirSync(relay.config.dataDir),
    (await ada.get('/settings')).body,
  ]
  const before = await state()
  await expect((async () => run(text, userName))()).rejects.toThrow(message)
  expect(await state()).toEqual(before)
})

test('any damage to either format gives a plan, or one line that names the file', () => {
  const junk = fc.string({ unit: fc.constantFrom(...'{}[]",:=#/\\\n0a.é') })
  const property = fc.property(fc.constantFrom(jsonc, toml), fc.nat(900), fc.nat(12), junk, (text, at, cut, insert) => {
    try {
      plan(text.slice(0, at) + insert + text.slice(at + cut))
    } catch (error) {
      expect(error).toBeInstanceOf(OperatorError)
      expect(error.message).toMatch(/^old[: ][^\n]+$/)
    }
  })
  fc.assert(property, { seed: 8, numRuns: 1500 })
})
