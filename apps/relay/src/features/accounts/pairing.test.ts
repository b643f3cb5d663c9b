import { expect, test } from 'vitest'
import { codeOf, dumpDatabase, outcome, signedInBy, tally } from '../../testing/accounts.ts'
import { startRelay } from '../../testing/relay.ts'

async function startPairing(config = {}) {
  const relay = await startRelay({ config })
  const ada = await relay.addUser('ada')
  const { url, shortCode } = (await ada.post('/pairings')).body
  const redeem = (code) => relay.anyone.post('/pairings/redeem', { code })
  return { relay, ada, url, shortCode, code: codeOf(url), redeem }
}

test("a pairing's link is on the public URL, survives a preview and signs one browser in", async () => {
  const { relay, url, code, shortCode, redeem } = await startPairing({ publicUrl: 'https://beckon.example' })
  expect(url).toBe(`https://beckon.example/pair#${code}`)
  expect(await dumpDatabase(relay)).not.toMatch(new RegExp(`${code}|${shortCode.replace('-', '-?')}`))
  expect((await relay.anyone.post('/pairings/preview', { code })).body).toEqual({ name: 'ada' })

  const requests = [code, code, code, shortCode, shortCode].map(redeem)

  expect(await tally(requests)).toEqual({ 201: 1, '400 invalid_code': 4 })
})

test.each([
  ['in lower case with no dash', (code) => code.toLowerCase().replace('-', '')],
  ['with spaces and a long dash', (code) => ` ${code.replace('-', ' — ')}\n`],
  [
    'in full-width letters',
    (code) => code.replace(/./g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0)),
  ],
])('the short code may be typed %s', async (_, retype) => {
  const { relay, shortCode, redeem } = await startPairing()
  expect((await signedInBy(relay, await redeem(retype(shortCode))).get('/me')).body.name).toBe('ada')
})

test.each([
  ['five minutes pass', ({ relay }) => relay.clock.advance(5 * 60_000)],
  ['another is shown', ({ ada }) => ada.post('/pairings')],
  ['the browser that showed it signs out', ({ ada }) => ada.delete('/sessions/current')],
])('a pairing is void once %s', async (_, happen) => {
  const pairing = await startPairing()
  await happen(pairing)
  expect(outcome(await pairing.redeem(pairing.code))).toBe('400 invalid_code')
})

test('guessing at short codes is limited, and does not hold up the QR code', async () => {
  const { code, shortCode, redeem } = await startPairing()

  const guesses = Array.from({ length: 15 }, () => redeem('AAAA-AAAA'))

  expect(await tally(guesses)).toEqual({ '400 invalid_code': 10, '429 rate_limited': 5 })
  expect(outcome(await redeem(shortCode))).toBe('429 rate_limited')
  expect(outcome(await redeem(code))).toBe('201')
})

test('a code of one kind opens nothing of another', async () => {
  const { relay, code } = await startPairing()
  for (const path of ['/setup', '/resets/redeem', '/invitations/redeem']) {
    expect(outcome(await relay.anyone.post(path, { code, username: 'eve', password: 'a long password' }))).toBe(
      '400 invalid_code',
    )
  }
})
