import { existsSync, readFileSync, utimesSync } from 'node:fs'
import { sealing } from '@beckon/contract/form'
import { CompactEncrypt } from 'jose'
import { expect, onTestFinished, test } from 'vitest'
import { temporaryHome } from '../../../tests/support/cli.ts'
import { openVault } from './secrets.ts'

function open(home) {
  const vault = openVault({ home, variables: {} })
  onTestFinished(vault.close)
  return vault
}

/** The question `q`, whose one field holds a value that was sealed for `field`. */
async function answered(vault, field) {
  const publicKey = await vault.createKey()
  const text = await new CompactEncrypt(Buffer.from('hunter2'))
    .setProtectedHeader({ ...sealing, field })
    .encrypt(publicKey)
  return { id: 'q', fields: [{ publicKey }], answer: { values: [{ text }], receivedAt: null } }
}

test.each(['other/0', 'q/1'])('a value that was sealed for %s is not taken for the first field of q', async (field) => {
  const vault = open(temporaryHome())
  await expect(vault.save(await answered(vault, field), 0)).rejects.toThrow('not sealed for this question')
})

test('what a killed shim left is removed by the next, once it is a day old', async () => {
  const home = temporaryHome()
  const question = await answered(open(home), 'q/0')
  const [old, fresh] = [await open(home).save(question, 0), await open(home).save(question, 0)]
  utimesSync(old, 0, Date.now() / 1000 - 25 * 3600)
  open(home)
  await expect.poll(() => existsSync(old)).toBe(false)
  expect(readFileSync(fresh, 'utf8')).toBe('hunter2')
})
