import { createHash } from 'node:crypto'
import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { brotliCompress, constants, gzip } from 'node:zlib'
import { build } from 'vite'

const outDir = 'dist/web'

/** @param {string} name */
async function precompress(name) {
  const path = join(outDir, name)
  const bytes = await readFile(path)
  // The best setting would take most of the build's time on the diagram library, for a few percent.
  const params = { [constants.BROTLI_PARAM_QUALITY]: name.includes('on-demand') ? 6 : 11 }
  await writeFile(`${path}.br`, await promisify(brotliCompress)(bytes, { params }))
  await writeFile(`${path}.gz`, await promisify(gzip)(bytes, { level: 9 }))
}

/** The service worker is told which files it serves, so it is built after them. */
async function buildWorker() {
  // The page names the entry script by its hash, and that script names every other.
  const revision = createHash('sha256')
    .update(await readFile(join(outDir, 'index.html')))
    .digest('hex')
    .slice(0, 32)
  const assets = (await readdir(join(outDir, 'assets'))).filter((name) => /\.(js|css)$/.test(name))
  const list = `/assets/list-${revision}.json`
  await writeFile(join(outDir, list), JSON.stringify(assets.map((name) => `/assets/${name}`)))
  await build({
    configFile: false,
    logLevel: 'warn',
    publicDir: false,
    define: { BUILT_APP: { revision, list } },
    build: {
      outDir,
      emptyOutDir: false,
      rolldownOptions: { input: 'apps/web/src/worker/sw.ts', output: { format: 'iife', entryFileNames: 'sw.js' } },
    },
  })
}

await build({ configFile: 'apps/web/vite.config.ts', logLevel: 'warn' })
await buildWorker()
const names = await readdir(outDir, { recursive: true })
await Promise.all(names.filter((name) => /\.(js|json|css|html|svg|webmanifest)$/.test(name)).map(precompress))
