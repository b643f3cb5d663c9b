import { expect, test } from 'vitest'
import { hashPassword, verifyPassword } from './passwords.ts'

const cheap = { N: 16, r: 8, p: 1 }

test('a hash names its cost', async () => {
  expect(await hashPassword('a password')).toMatch(/^scrypt\$16384\$8\$5\$[\w-]{22}\$[\w-]{43}$/)
})

test('the same password never hashes alike', async () => {
  expect(await hashPassword('a password', cheap)).not.toBe(await hashPassword('a password', cheap))
})

test('a password matches however its accents were composed, but not in another case or with a space more', async () => {
  const hash = await hashPassword('caf\u00E9 au lait', cheap)
  expect(await verifyPassword('cafe\u0301 au lait', hash)).toBe(true)
  expect(await verifyPassword('Caf\u00E9 au lait', hash)).toBe(false)
  expect(await verifyPassword('caf\u00E9 au lait ', hash)).toBe(false)
})
