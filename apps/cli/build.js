import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { create } from 'tar'
import { bundleCommand } from '../../scripts/bundle.js'

const outdir = 'dist/cli'

await bundleCommand({
  name: 'beckon',
  entry: 'apps/cli/src/main.ts',
  outdir,
  minifyIdentifiers: true,
  // jsonc-parser's `main` is a UMD build whose `require` calls cannot be bundled.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
})

// opencode loads this into its own process.
await bundleCommand({ name: 'beckon-opencode', entry: 'apps/cli/src/clients/opencode/plugin.ts', outdir, banner: {} })

// With a manifest, the folder is a whole package: the relay serves it packed, and `beckon setup` copies it.
const { version, license, engines } = JSON.parse(readFileSync('package.json', 'utf8'))
const manifest = {
  name: 'beckon-agent',
  version,
  description: "Beckon's agent command",
  license,
  private: true,
  type: 'module',
  engines,
  bin: { beckon: 'beckon.js' },
}
writeFileSync(`${outdir}/package.json`, `${JSON.stringify(manifest, null, 2)}\n`)
copyFileSync('LICENSE', `${outdir}/LICENSE`)

await create(
  { file: `${outdir}/beckon.tgz`, cwd: outdir, prefix: 'package', gzip: true, portable: true, noMtime: true },
  readdirSync(outdir).sort(),
)
