import * as z from 'zod'
import { limits } from './limits.ts'
import { list, nonBlankText, text } from './text.ts'

export const Option = z
  .object({
    label: nonBlankText(limits.option),
    description: text(limits.option).optional(),
    preview: text(limits.option).optional().describe('What choosing it would give, such as code or a mock-up'),
    recommended: z.boolean().optional(),
  })
  .meta({ id: 'Option' })
export type Option = z.infer<typeof Option>

const coordinate = z.string().regex(/^[\w-]{43}$/, 'must be 32 bytes in base64url')

export const PublicKey = z
  .object({ kty: z.literal('EC'), crv: z.literal('P-256'), x: coordinate, y: coordinate })
  .describe('The JWK to which a secret is sealed. Only the asking machine has its private half')
export type PublicKey = z.infer<typeof PublicKey>

const bound = "of a number, of a text's length, or of how many options are chosen"

export const Field = z
  .object({
    kind: z.enum(['choice', 'text', 'number', 'boolean', 'secret']),
    label: nonBlankText(limits.fieldLabel),
    header: text(limits.title).optional().describe('A word or two above the label'),
    description: text(limits.fieldLabel).optional(),
    required: z.boolean().optional(),
    options: list(Option, limits.options).optional().describe('Of a choice. A boolean has Yes as 0 and No as 1'),
    multiple: z.boolean().optional(),
    severalOnRequest: z.boolean().optional(),
    optionsOnly: z.boolean().optional().describe('A choice or a boolean then takes no text beside its options'),
    min: z.number().optional().describe(`The least ${bound}`),
    max: z.number().optional().describe(`The most ${bound}`),
    integer: z.boolean().optional(),
    format: z.enum(['email', 'uri', 'date', 'date-time']).optional().describe('Of a text'),
    publicKey: PublicKey.optional(),
  })
  .meta({ id: 'Field' })
export type Field = z.infer<typeof Field>

/** The properties that mean something for only some kinds. Elsewhere they would be ignored, so they are refused. */
const takenBy: Partial<Record<keyof Field, Field['kind'][]>> = {
  options: ['choice'],
  multiple: ['choice'],
  severalOnRequest: ['choice'],
  optionsOnly: ['choice', 'boolean'],
  min: ['choice', 'text', 'number'],
  max: ['choice', 'text', 'number'],
  integer: ['number'],
  format: ['text'],
  publicKey: ['secret'],
}

const AskedField = Field.superRefine((field, context) => {
  const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message })
  const { kind, options, publicKey, min = -Infinity, max = Infinity } = field
  for (const [key, value] of Object.entries(field)) {
    const isSet = Array.isArray(value) ? value.length > 0 : value !== false && value !== undefined
    // `entries` forgets the keys' type.
    if (isSet && takenBy[key as keyof Field]?.includes(kind) === false) refuse(key, `does not go with a ${kind} field`)
  }
  if (kind === 'choice' && !options?.length) refuse('options', 'a choice needs at least one')
  if (kind === 'secret' && !publicKey) refuse('publicKey', 'a secret needs the key to which it is sealed')
  if (min > max) refuse('min', 'is more than max')
})

export const Fields = list(AskedField, limits.fields).refine((fields) => JSON.stringify(fields).length <= limits.form, {
  error: () => `hold more than the limit of ${limits.form.toLocaleString('en')} characters in all`,
})

const GivenValue = z.object({
  choices: list(z.number().int(), limits.options).optional().describe("Indexes into the field's options"),
  text: text(limits.valueText).optional().describe('For a number, its digits. For a secret, a compact JWE'),
})

export const Values = list(GivenValue, limits.fields)

export const Value = GivenValue.extend({
  sealed: z
    .literal(true)
    .optional()
    .describe('A secret was given. Only the token that asked is shown its `text`, and only until it is received'),
  lost: z
    .literal(true)
    .optional()
    .describe('The agent got the answer, but its machine could not open or save this secret'),
}).meta({ id: 'Value' })
export type Value = z.infer<typeof Value>
