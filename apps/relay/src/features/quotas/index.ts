import type { Platform } from '../../platform/platform.ts'
import { createQuotas, type Quotas } from './service.ts'

export { checkCount, type Quotas, rowBytes } from './service.ts'

export function mountQuotas(platform: Platform): Quotas {
  const quotas = createQuotas(platform)
  platform.router.addGuard(quotas.countRequest)
  return quotas
}
