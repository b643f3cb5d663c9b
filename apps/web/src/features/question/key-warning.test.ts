import { expect, test } from 'vitest'
import { looksLikeKey } from './key-warning.ts'

const tail = 'aB3'.repeat(12)

test.each([
  `Use sk-proj-${tail}`,
  `ghp_${tail}`,
  `bk_${tail}-aB3_aB`,
  `AKIA${'A2'.repeat(8)}`,
  `API_KEY="${tail}"`,
  `postgres://shop:${tail}@db/shop`,
  `-----BEGIN OPENSSH ${'PRIVATE'} KEY-----\n${tail}`,
])('%s looks like a key', (text) => expect(looksLikeKey(text)).toBe(true))

test.each([
  'Revert 262e14e5a1c94b7d8e3f60718293a4b5c6d7e8f9',
  'Order 3f2b8c1e-9d4a-4e6b-8a7c-1b2c3d4e5f60',
  'Call it task-list-with-a-very-long-name-2, or sk-learn-compatible-estimator',
  'The key: src/features/notifications',
  'See https://example.com:8080/users/@ada',
])('%s does not', (text) => expect(looksLikeKey(text)).toBe(false))
