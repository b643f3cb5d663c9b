import { cpSync } from 'node:fs'
import { bundleCommand } from '../../scripts/bundle.js'

await bundleCommand({
  name: 'beckon-relay',
  entry: 'apps/relay/src/main.ts',
  outdir: 'dist/relay',
  external: ['better-sqlite3', 'pg-native'],
  // Its main entry loads its parts by a `require` that no bundler can follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
})
for (const dialect of ['sqlite', 'postgres']) {
  cpSync(`drizzle/${dialect}`, `dist/relay/migrations/${dialect}`, { recursive: true })
}
