// An MCP server's form, which is a flat JSON Schema, as our fields, and their values as its content.
import type { Field, Option, Value } from '@beckon/contract'
import { isGiven } from '@beckon/contract/content'
import * as z from 'zod'

const Choice = z.union([z.string(), z.number()])
const Titled = z.array(z.object({ const: Choice, title: z.string().optional() }))
const Choices = z.object({
  enum: z.array(Choice).optional(),
  enumNames: z.array(z.string()).optional(),
  oneOf: Titled.optional(),
  anyOf: Titled.optional(),
})
const bound = z.number().optional()

const Property = Choices.extend({
  type: z.enum(['string', 'number', 'integer', 'boolean', 'array']),
  title: z.string().optional(),
  description: z.string().optional(),
  default: z.unknown().optional(),
  format: z.enum(['email', 'uri', 'date', 'date-time']).optional(),
  // The protocol forbids asking for a credential this way, and the relay would store it.
  writeOnly: z.literal(false).optional(),
  items: Choices.optional(),
  minLength: bound,
  maxLength: bound,
  minimum: bound,
  maximum: bound,
  minItems: bound,
  maxItems: bound,
})
type Property = z.infer<typeof Property>

const Schema = z.object({ properties: z.record(z.string(), Property), required: z.array(z.string()).default([]) })

type Part = { name: string; field: Field; read(value: Value): unknown }

type ElicitedForm = {
  fields: Field[]
  /** The content for the server, or what its schema has against it. */
  read(values: Value[]): { content: Record<string, unknown> } | { problem: string }
}

/** Undefined for a schema that our fields cannot show, such as one with a nested object. */
export function readElicitedForm(given: unknown): ElicitedForm | undefined {
  const schema = Schema.safeParse(given).data
  if (!schema) return undefined
  const parts = Object.entries(schema.properties).map(([name, property]) =>
    readPart(name, property, schema.required.includes(name)),
  )
  if (!parts.every((part) => part !== undefined)) return undefined
  const whole = z.fromJSONSchema(Object(given))
  return {
    fields: parts.map(({ field }) => field),
    read(values) {
      const entries = parts.flatMap(({ name, read }, index) => {
        const value = values[index] ?? {}
        return isGiven(value) ? [[name, read(value)]] : []
      })
      const content = Object.fromEntries(entries)
      const issues = whole.safeParse(content).error?.issues
      return issues
        ? { problem: issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('\n') }
        : { content }
    },
  }
}

function readPart(name: string, property: Property, required: boolean): Part | undefined {
  const { type, title, format } = property
  const choices = choicesOf(property.items ?? property, property.default)
  // Nothing is preselected, so a default is only told.
  const told = choices.length === 0 && property.default !== undefined && `Default: ${property.default}`
  const description = [property.description, told].filter(Boolean).join('\n') || undefined
  const common = { label: title?.trim() || name, description, required }
  const part = (field: Omit<Field, 'label'>, read: Part['read']): Part => ({
    name,
    field: { ...common, ...field },
    read,
  })

  if (choices.length > 0) {
    const field = { kind: 'choice', options: choices.map(({ option }) => option), optionsOnly: true } as const
    const chosen = (value: Value): unknown[] => (value.choices ?? []).map((index) => choices[index]?.value)
    if (type !== 'array') return part(field, (value) => chosen(value)[0])
    return part({ ...field, multiple: true, min: property.minItems, max: property.maxItems }, chosen)
  }
  switch (type) {
    case 'string':
      return part({ kind: 'text', format, min: property.minLength, max: property.maxLength }, ({ text }) => text)
    case 'number':
    case 'integer': {
      const range = { integer: type === 'integer', min: property.minimum, max: property.maximum }
      return part({ kind: 'number', ...range }, ({ text }) => Number(text))
    }
    case 'boolean':
      return part({ kind: 'boolean', optionsOnly: true }, (value) => value.choices?.[0] === 0)
    case 'array':
      return undefined
  }
}

function choicesOf(source: z.infer<typeof Choices>, usual: unknown): { value: unknown; option: Option }[] {
  const named = source.enum?.map((value, index) => ({ const: value, title: source.enumNames?.[index] }))
  return (source.oneOf ?? source.anyOf ?? named ?? []).map(({ const: value, title }) => ({
    value,
    option: { label: title || String(value) || '""', recommended: [usual].flat().includes(value) || undefined },
  }))
}
