import { longerThan } from './characters.ts'
import { limits } from './limits.ts'

const [quote, backslash, comma, colon, bracket, brace] = [...'"\\,:[{'].map((sign) => sign.charCodeAt(0))

/**
 * What makes a text too costly to parse as JSON, as the end of a sentence about it. A few megabytes of `[{},{},…` take
 * a hundred times that in memory, and V8 hashes very long keys by their length alone, so that they all collide.
 */
export function jsonExcess(json: string): string | undefined {
  if (json.length <= limits.bodyValues) return undefined
  let values = 0
  let lastString = 0
  for (let at = 0; at < json.length; at++) {
    const sign = json.charCodeAt(at)
    if (sign === quote) {
      const end = endOfString(json, at)
      lastString = end - at - 1
      at = end
    } else if (sign === colon && lastString > limits.bodyKey) {
      return `has a key longer than the limit of ${limits.bodyKey.toLocaleString('en')} characters`
    } else if ((sign === comma || sign === bracket || sign === brace) && ++values > limits.bodyValues) {
      return `holds more than the limit of ${limits.bodyValues.toLocaleString('en')} JSON values`
    }
  }
  return undefined
}

function endOfString(json: string, start: number): number {
  // The search is many times faster than the loop, and is all that an image's megabytes of base64 need.
  const next = json.indexOf('"', start + 1)
  if (next === -1) return json.length
  if (json.charCodeAt(next - 1) !== backslash) return next
  let at = start + 1
  while (at < json.length && json.charCodeAt(at) !== quote) at += json.charCodeAt(at) === backslash ? 2 : 1
  return at
}

/** Why a tool's input cannot be sent as data, as the end of a sentence about it. */
export function inputExcess(input: unknown): string | undefined {
  if (deeperThan(input, limits.permissionDepth)) return `is nested more than ${limits.permissionDepth} deep`
  const json = JSON.stringify(input ?? null)
  if (longerThan(json, limits.message)) {
    return `is longer than the limit of ${limits.message.toLocaleString('en')} characters of JSON`
  }
  // The rest of the request counts towards the same limit of values.
  return jsonExcess(`${'['.repeat(1_000)}${json}`)
}

function deeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false
  return depth === 0 || Object.values(value).some((inner) => deeperThan(inner, depth - 1))
}
