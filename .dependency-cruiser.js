// The import rules of docs/architecture.md. `npm run lint` checks them.

/** A package imports only those before it. */
const packages = ['contract', 'markdown', 'mask', 'client', 'tools']
const feature = '^apps/[^/]+/src/features/[^/]+'
const insideFeature = `${feature}/(?!index\\.tsx?$)`

/** @type {import('dependency-cruiser').IForbiddenRuleType[]} */
const rules = [
  { name: 'no-cycles', from: {}, to: { circular: true } },
  {
    name: 'no-cycles-between-features',
    scope: 'folder',
    from: { path: `${feature}$` },
    to: { circular: true },
  },
  // Only Vite can match a `?url` import to a package's exports, and its build fails if the file is missing.
  { name: 'resolvable', from: {}, to: { couldNotResolve: true, pathNot: '\\?url$' } },
  { name: 'nothing-imports-an-app', from: { path: '^([^/]+/[^/]+)/' }, to: { path: '^apps/', pathNot: '^$1/' } },
  {
    name: 'a-package-is-imported-by-its-name',
    from: { path: '^([^/]+/[^/]+)/' },
    to: { path: '^packages/', pathNot: '^$1/', dependencyTypes: ['local'], dependencyTypesNot: ['aliased-workspace'] },
  },
  ...packages.slice(0, -1).map((name, index) => ({
    name: 'packages-in-order',
    from: { path: `^packages/${name}/` },
    to: { path: `^packages/(${packages.slice(index + 1).join('|')})/` },
  })),
  {
    name: 'a-feature-is-reached-through-its-index',
    from: { path: `(${feature})/` },
    to: { path: insideFeature, pathNot: '^$1/' },
  },
  { name: 'a-feature-is-reached-through-its-index', from: { pathNot: `${feature}/` }, to: { path: insideFeature } },
  {
    name: 'features-are-on-top',
    from: { path: '^apps/(relay/src/(common|db|platform|config)|web/src/ui)/' },
    to: { path: feature },
  },
  {
    name: 'common-is-on-top-of-the-platform',
    from: { path: '^apps/relay/src/(db|platform|config)/' },
    to: { path: '^apps/relay/src/common/' },
  },
  {
    name: 'no-queries-in-commands-or-the-server',
    from: { pathNot: '^apps/relay/src/(features|common|db)/' },
    to: { path: 'node_modules/drizzle-orm/' },
  },
]

/** @type {import('dependency-cruiser').IConfiguration} */
export default {
  forbidden: rules.map((rule) => ({ severity: 'error', ...rule })),
  options: {
    // It reads sources with TypeScript 6, which is installed as `typescript`: version 7 has no API for that.
    parser: 'tsc',
    tsPreCompilationDeps: true,
    exclude: '^(apps|packages)/.*(\\.test\\.tsx?$|/testing/)',
    doNotFollow: 'node_modules',
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'types', 'default'] },
    skipAnalysisNotInRules: true,
  },
}
