import { z } from 'zod'
import { limits } from './limits.ts'
import { nonBlankText, text } from './text.ts'

export const Option = z
  .object({
    label: nonBlankText(limits.option),
    description: text(limits.option).optional(),
    preview: text(limits.option).optional().describe('What choosing it would give, such as code or a mock-up'),
    recommended: z.boolean().optional(),
  })
  .meta({ id: 'Option' })
export type Option = z.infer<typeof Option>
