import { api, limits } from '@beckon/contract'
import { expect, test } from 'vitest'
import { startRelay } from '../testing/relay.ts'

test('the OpenAPI document has every public route, its limits, and no dangling reference', async () => {
  const { body: document } = await (await startRelay()).anyone.get('/openapi.json')
  const operations = Object.values(document.paths).flatMap(Object.values)
  const publicRoutes = Object.values(api).filter((spec) => !spec.private)
  expect(new Set(operations.map((operation) => operation.operationId)).size).toBe(publicRoutes.length)
  expect(Object.keys(document.paths).filter((path) => /watch|progress/.test(path))).toEqual([])

  const { requestBody, responses, security } = document.paths['/api/v1/questions'].post
  expect(requestBody.content['application/json'].schema).toMatchObject({
    required: ['message'],
    properties: { message: { maxLength: limits.message }, options: { maxItems: limits.options } },
  })
  expect(responses[201].content['application/json'].schema).toEqual({ $ref: '#/components/schemas/Question' })
  expect(security).toEqual([{ token: [] }])
  const referenced = [...JSON.stringify(document).matchAll(/"\$ref":"#\/components\/schemas\/([^"]*)"/g)].map(
    ([, name]) => name,
  )
  expect(new Set(referenced)).toEqual(new Set(Object.keys(document.components.schemas)))
})

test('an unknown route is a 404 in the error shape', async () => {
  const reply = await (await startRelay()).anyone.get('/nothing')
  expect(reply).toMatchObject({ status: 404, body: { error: { code: 'not_found' } } })
})
