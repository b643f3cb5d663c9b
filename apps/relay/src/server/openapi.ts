import { api, apiBase, type CallerKind, errorStatus, limits, type RouteSpec, version } from '@beckon/contract'
import * as z from 'zod'

type Json = Record<string, unknown>

const securitySchemes = {
  token: { type: 'http', scheme: 'bearer', description: "An agent's token" },
  user: { type: 'apiKey', in: 'cookie', name: 'beckon_session', description: 'Set by POST /sessions' },
  link: { type: 'apiKey', in: 'header', name: 'Authorization', description: '"Link " and the grant of an answer link' },
}

const ErrorBody = z
  .object({ error: z.object({ code: z.enum(Object.keys(errorStatus)), message: z.string() }) })
  .meta({ id: 'Error' })

/** The OpenAPI document, made from the schemas that validate the requests. */
export function describeApi(): Json {
  const schemas: Json = {}

  function toJson(schema: z.ZodType, io: 'input' | 'output'): Json {
    const override = ({ jsonSchema }: { jsonSchema: Json }) => {
      // Later releases add fields, and a client that is generated from this must let them pass.
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties
    }
    // Only a nested schema is named, so each is wrapped.
    const wrapped = z.toJSONSchema(z.array(schema), { io, unrepresentable: 'any', override })
    const { $defs, items } = JSON.parse(JSON.stringify(wrapped).replaceAll('"#/$defs/', '"#/components/schemas/'))
    Object.assign(schemas, $defs)
    return items
  }

  function content(schema: z.ZodType | undefined, io: 'input' | 'output', mediaType?: string): Json | undefined {
    if (mediaType) return Object.fromEntries(mediaType.split(', ').map((type) => [type, {}]))
    return schema && { 'application/json': { schema: toJson(schema, io) } }
  }

  function parameters(path: string, { query, idempotent }: RouteSpec): Json[] {
    const key = { name: 'Idempotency-Key', in: 'header', schema: { type: 'string', maxLength: limits.idempotencyKey } }
    return [
      ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
        name,
        in: 'path',
        required: true,
        schema: { type: 'string' },
      })),
      ...Object.entries<z.ZodType>(query?.shape ?? {}).map(([name, schema]) => ({
        name,
        in: 'query',
        required: !schema.safeParse(undefined).success,
        schema: toJson(schema, 'input'),
      })),
      ...(idempotent ? [key] : []),
    ]
  }

  const paths: Record<string, Json> = {}
  for (const [key, spec] of Object.entries<RouteSpec>(api)) {
    if (spec.private) continue
    const [method = '', path = ''] = key.split(' ')
    const request = content(spec.body, 'input', spec.consumes)
    const reply = content(spec.reply, 'output', spec.produces)
    const template = apiBase + path.replace(/:(\w+)/g, '{$1}')
    paths[template] = {
      ...paths[template],
      [method.toLowerCase()]: {
        operationId: key.toLowerCase().replace(/\W+(\w)/g, (_, initial: string) => initial.toUpperCase()),
        summary: spec.summary,
        description: spec.who.includes('admin') ? 'For admins.' : undefined,
        tags: [path.split('/')[1]],
        security: security(spec.who),
        parameters: parameters(path, spec),
        // A missing body is read as an empty object.
        requestBody: request && { required: !spec.body?.safeParse({}).success, content: request },
        responses: {
          [spec.status ?? (reply ? 200 : 204)]: { description: 'Done', content: reply },
          default: { description: 'Refused or failed', content: content(ErrorBody, 'output') },
        },
      },
    }
  }
  const info = { title: 'Beckon', version, license: { name: 'MIT', identifier: 'MIT' } }
  return { openapi: '3.1.0', info, paths, components: { schemas, securitySchemes } }
}

function security(who: readonly CallerKind[]): Json[] {
  return who.filter((kind) => kind !== 'anyone').map((kind) => ({ [kind === 'admin' ? 'user' : kind]: [] }))
}
