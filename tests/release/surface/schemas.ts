import type { Parts, Surface } from './snapshot.ts'

/**
 * Lists a JSON Schema's fields at every depth, with their types and values. References are followed, so that a schema
 * may be renamed. `whenRequired` is the trait of a required field: `required` in an input, and `always` in an output.
 */
export function fieldsOf(top, { name, whenRequired = 'required', named = {} }): Parts {
  const parts: Parts = {}
  const resolve = (schema) => (schema.$ref ? named[schema.$ref.split('/').pop()] : schema)
  const add = (path, traits) => (parts[path] = [...new Set([...(parts[path] ?? []), ...traits])])

  function visit(given, path) {
    const schema = resolve(given)
    const values = 'const' in schema ? [schema.const] : (schema.enum ?? [])
    const types = [schema.type ?? []].flat().map((type) => (type === 'integer' ? 'number' : type))
    add(path, [...types, ...values.map((value) => `=${value}`)])
    if (schema.items) visit(schema.items, `${path}[]`)
    if (schema.additionalProperties?.constructor === Object) visit(schema.additionalProperties, `${path}.*`)
    for (const [key, field] of Object.entries(schema.properties ?? {})) {
      visit(field, `${path}.${key}`)
      if (schema.required?.includes(key)) add(`${path}.${key}`, [whenRequired])
    }
    for (const variant of schema.anyOf ?? schema.allOf ?? []) visit(variant, path)
    for (const variant of schema.oneOf ?? []) visit(variant, path + tagOf(resolve(variant)))
  }
  visit(top, name)
  return parts
}

function tagOf({ properties = {} }): string {
  const key = Object.keys(properties).find((name) => 'const' in properties[name])
  return key ? `(${key}=${properties[key].const})` : ''
}

export function describeOpenApi({ paths, components }): Surface {
  const named = components.schemas
  const contents = (content, name, whenRequired) =>
    Object.values(content ?? {}).map(({ schema = {} }) => {
      const fields = fieldsOf(schema, { name, whenRequired, named })
      return { ...fields, [name]: [...Object.keys(content), ...fields[name]] }
    })

  function describeRoute({ security, parameters, requestBody, responses: { default: _, ...responses } }): Parts {
    // A route that is open to anyone is open to every kind of caller.
    const callers = security.length > 0 ? security : [{ anyone: [], ...components.securitySchemes }]
    const inputs = parameters
      .filter((parameter) => parameter.in !== 'path')
      .map(({ in: place, name: key, required, schema }) => {
        const name = `${place} ${key}`
        const fields = fieldsOf(schema, { name, named })
        return { ...fields, [name]: [...fields[name], ...(required ? ['required'] : [])] }
      })
    const replies = Object.entries(responses).flatMap(([status, { content }]) => [
      { status: [status] },
      ...contents(content, 'reply', 'always'),
    ])
    const body = contents(requestBody?.content, 'body', 'required')
    const parts = Object.assign({ callers: callers.flatMap(Object.keys) }, ...inputs, ...body, ...replies)
    if (requestBody?.required) parts.body.push('required')
    return parts
  }

  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, route]) => [`${method.toUpperCase()} ${path.replace(/{\w+}/g, '*')}`, route]),
  )
  const credentials = Object.entries(components.securitySchemes).map(([kind, { scheme, in: place, name }]) => [
    kind,
    [scheme ?? `${place} ${name}`],
  ])
  return {
    credentials: Object.fromEntries(credentials),
    // Every route fails in the same shape.
    errors: Object.assign({}, ...contents(routes[0][1].responses.default.content, 'reply', 'always')),
    ...Object.fromEntries(routes.map(([name, route]) => [name, describeRoute(route)])),
  }
}
