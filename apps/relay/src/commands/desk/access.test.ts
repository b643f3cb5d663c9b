import { expect, test } from 'vitest'
import { defaultConfig } from '../../config/index.ts'
import { riskyChanges } from './access.ts'

test.each([
  [{}, { publicUrl: 'https://beckon.example' }, ['--public-url']],
  [{}, { quotas: false }, ['--quotas']],
  [{ quotas: false }, {}, []],
  [{}, { keepHistoryDays: 365, keepDeliveriesDays: 29 }, ['--keep-history-days', '--keep-deliveries-days']],
  [{ keepAuditDays: 90 }, { keepAuditDays: 0, keepDeliveriesDays: 31 }, []],
  [{}, { host: '0.0.0.0', outboundProxy: 'http://127.0.0.1:7890' }, ['--host', '--outbound-proxy']],
  [{ blockedIps: ['203.0.113.7'] }, {}, ['--blocked-ips']],
  [{ outboundAllow: ['ntfy.internal'] }, { outboundAllow: ['ntfy.internal'], port: 7400, logLevel: 'debug' }, []],
])('from %j to %j, a person must confirm %j', (kept, wanted, flags) =>
  expect(riskyChanges({ ...defaultConfig, ...kept }, { ...defaultConfig, ...wanted })).toEqual(flags),
)
