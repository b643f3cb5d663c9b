import { expect, test } from 'vitest'
import { addressProblem } from './notices.tsx'

test.each([
  ['https://beckon.example', true, 'https://beckon.example', true, null],
  ['https://other.example', true, 'https://beckon.example', false, 'mismatch'],
  ['http://192.168.1.4:7337', false, 'http://192.168.1.4:7337', false, 'insecure'],
  ['https://beckon.example', true, null, true, 'missing'],
  ['https://beckon.example', true, null, false, null],
  ['http://127.0.0.1:7337', true, null, true, 'local'],
])(
  'at %s (secure: %s) with the public URL %s (admin: %s) the problem is %s',
  (origin, secure, publicUrl, admin, problem) => {
    expect(addressProblem({ origin, secure, publicUrl, admin })).toBe(problem)
  },
)
