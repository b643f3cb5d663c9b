import { chmodSync } from 'node:fs'
import { build } from 'esbuild'

/**
 * Bundles a command with its dependencies. What it imports dynamically becomes a file of its own, loaded on demand.
 * @param {{ name: string, entry: string, outdir: string } & import('esbuild').BuildOptions} options
 */
export async function bundleCommand({ name, entry, outdir, ...options }) {
  await build({
    entryPoints: { [name]: entry },
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    minifyWhitespace: true,
    minifySyntax: true,
    logLevel: 'warning',
    // Bundled CommonJS libraries still name their own file, and `require` Node's own modules.
    define: { __filename: 'import.meta.filename' },
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
    ...options,
  })
  chmodSync(`${outdir}/${name}.js`, 0o755)
}
