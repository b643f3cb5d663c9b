import * as z from 'zod'
import { longerThan, storableText } from './characters.ts'

/** Free text of at most `max` characters. Use it for every string that is stored or searched. */
export function text(max: number): z.ZodString {
  return z
    .string()
    .check((context) => {
      if (!longerThan(context.value, max)) return
      const message = `is longer than the limit of ${max.toLocaleString('en')} characters`
      context.issues.push({ code: 'too_big', origin: 'string', maximum: max, input: context.value, message })
    })
    .overwrite(storableText)
    .meta({ maxLength: max })
}

export function nonBlankText(max: number): z.ZodString {
  return text(max).regex(/\S/, 'must not be blank')
}

export function list<Item extends z.ZodType>(item: Item, max: number): z.ZodArray<Item> {
  return z.array(item).max(max, `has more than the limit of ${max} items`)
}

export const Id = z.string().regex(/^[\w-]{1,64}$/, 'must be an id: up to 64 letters, digits, _ and -')

export const Timestamp = z.number().describe('Milliseconds since 1970')
