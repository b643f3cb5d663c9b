import { expect, test } from 'vitest'
import { checkImports } from './import-rules.ts'

const feature = (path) => `apps/relay/src/features/${path}`
const importing = (specifier) => `import {\n  type A,\n} from '${specifier}'\n`

test.each([
  ['packages/contract/src/a.ts', '@beckon/client', 'in the order'],
  ['apps/cli/src/a.ts', '@beckon/relay', 'nothing imports an app'],
  ['apps/cli/src/a.ts', '../../relay/src/app.ts', 'by its package name'],
  [feature('a/service.ts'), '../b/store.ts', 'through its index'],
  [feature('a/service.ts'), 'drizzle-orm', 'only stores'],
  [feature('a/store.ts'), './service.ts', 'routes to service to store'],
  [feature('a/list-store.ts'), './asking.ts', 'routes to service to store'],
  [feature('a/asking.ts'), './device-routes.ts', 'routes to service to store'],
  [feature('a/kinds/bark.ts'), '../routes.ts', 'routes to service to store'],
  [feature('a/routes.ts'), './index.ts', 'index to routes'],
  ['apps/relay/src/db/a.ts', '../features/a/index.ts', 'not it on them'],
])('%s may not import %s', (path, specifier, words) => {
  expect(checkImports({ [path]: importing(specifier) })).toEqual([expect.stringContaining(words)])
  expect(checkImports({ [path]: `await import('${specifier}')` })).toHaveLength(1)
})

test('imports that point the right way pass', () => {
  const text = ['../b/index.ts', './service.ts', '@beckon/contract', '../../db/index.ts'].map(importing).join('')
  expect(
    checkImports({ [feature('a/routes.ts')]: text, [feature('a/list-store.ts')]: importing('drizzle-orm') }),
  ).toEqual([])
})

test('features may not import each other, and only one file reads the environment', () => {
  const problems = checkImports({
    [feature('a/x.ts')]: `${importing('../b/index.ts')}process.env.A`,
    [feature('b/y.ts')]: `${importing('../a/index.ts')}process.env.B`,
  })
  expect(problems).toEqual([expect.stringContaining('environment'), expect.stringContaining('import each other')])
})

test('a store may import a file that imports nothing', () => {
  const store = { [feature('a/store.ts')]: importing('./lifetimes.ts') }
  expect(checkImports({ ...store, [feature('a/lifetimes.ts')]: 'export const day = 1' })).toEqual([])
  expect(checkImports({ ...store, [feature('a/lifetimes.ts')]: importing('hono') })).toHaveLength(1)
})

test.each([
  [feature('a/index.ts'), "router.handle('GET /me', read)", 'named *routes.ts'],
  ['apps/relay/src/server/info.ts', "platform.router.handle('GET /relay', read)", 'named *routes.ts'],
  [feature('questions/asking.ts'), 'await tx.orm.insert(tx.tables.questions)', 'named *store.ts'],
  [feature('history/store.ts'), 'await orm\n    .delete(questions)\n    .where(old)', 'may not delete questions'],
  [feature('admin/store.ts'), 'deleteSome(tx, tx.tables.questions, limit)', 'may not delete questions'],
  [feature('routing/claim-store.ts'), 'orm.update(tables.questions)', 'may not update questions'],
  [feature('threads/store.ts'), 'const { questions: asked } = tables\norm.insert(asked)', 'may not insert questions'],
  ['apps/relay/src/server/store.ts', 'orm.delete(questions)', 'may not delete questions'],
  [feature('history/store.ts'), 'orm.insert(notes)', 'may not insert notes: call threads'],
  [feature('history/store.ts'), 'orm.delete(table)', 'name the table'],
  [feature('history/store.ts'), 'orm.delete(tables[name])', 'name the table'],
])('%s may not hold %j', (path, text, words) => {
  expect(checkImports({ [path]: text })).toEqual([expect.stringContaining(words)])
})

test('routes in a routes file pass, and so do writes by an owner or a listed feature', () => {
  const sources = {
    [feature('a/device-routes.ts')]: "router.handle('GET /me', read)",
    [feature('questions/call-store.ts')]: 'orm.insert(questions); orm.update(questions); orm.delete(questions)',
    [feature('history/store.ts')]: 'deleteSome(tx, notes, limit); orm.select().from(questions)',
  }
  expect(checkImports(sources)).toEqual([])
})
