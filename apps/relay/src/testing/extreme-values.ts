import fc from 'fast-check'
import * as z from 'zod'

/** JSON text that no JavaScript value would be written as. `toJson` puts each in place of its name. */
const rawJson = {
  __huge__: '1e999',
  __digits__: '9'.repeat(400),
  __deep__: `${'['.repeat(4_000)}${']'.repeat(4_000)}`,
  __proto_key__: '{"__proto__": {"admin": true}, "constructor": 1}',
}

export const toJson = (value) => JSON.stringify(value)?.replace(/"(__\w+__)"/g, (whole, name) => rawJson[name] ?? whole)

const oddTexts = [
  '',
  ' ',
  '\0',
  'a\0b',
  '\ud800',
  'x\udc00y',
  '%',
  '%00',
  '\\',
  '\'";--',
  '🚩'.repeat(30),
  '\u202e',
  'ﷺ'.repeat(60),
  '__proto__',
  '../..',
]
const oddNumbers = [0, -1, 0.5, 1e-9, 2 ** 31, 2 ** 53, 1e308, -1e308]

export const oddText = fc.constantFrom(...oddTexts)

const wrong = fc.constantFrom(...oddTexts, ...oddNumbers, ...Object.keys(rawJson), null, true, [], {}, [null], [[]])

/** Values in the shape of a schema, made of `known` texts and extremes, with now and then a part of the wrong type. */
export function extremeValues(schema, known) {
  const root = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })

  function fitting(node, name) {
    if (node.$ref) return fitting(root.$defs[node.$ref.split('/').at(-1)], name)
    if ('const' in node) return fc.constant(node.const)
    if (node.enum) return fc.constantFrom(...node.enum)
    const alternatives =
      node.anyOf ?? node.oneOf ?? (Array.isArray(node.type) && node.type.map((type) => ({ ...node, type })))
    if (alternatives) return fc.oneof(...alternatives.map((alternative) => fitting(alternative, name)))
    switch (node.type) {
      case 'object': {
        const fields = Object.entries(node.properties ?? {}).map(([key, field]) => [key, mostlyFitting(field, key)])
        return fc.record(Object.fromEntries(fields), { requiredKeys: node.required ?? [] })
      }
      case 'array':
        return fc.array(mostlyFitting(node.items ?? {}, name), { maxLength: 2 })
      case 'string': {
        const longest = fc.constant('长'.repeat(Math.min(node.maxLength ?? 64, 10_000)))
        const usual = { weight: node.pattern ? 12 : 3, arbitrary: fc.constantFrom(...(known[name] ?? ['word'])) }
        return fc.oneof(usual, { weight: 2, arbitrary: oddText }, { weight: 1, arbitrary: longest })
      }
      case 'integer':
      case 'number':
        return fc.constantFrom(0, 1, 1, 1.5, 1e-9, node.minimum ?? 1, node.maximum ?? 2 ** 53, node.maximum ?? 1e308)
      case 'boolean':
        return fc.boolean()
      default:
        return fc.constant(null)
    }
  }
  const mostlyFitting = (node, name) =>
    fc.oneof({ weight: 15, arbitrary: fitting(node, name) }, { weight: 1, arbitrary: wrong })
  return mostlyFitting(root, '')
}
