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

await build({ configFile: 'apps/web/vite.config.ts', logLevel: 'warn' })
const names = await readdir(outDir, { recursive: true })
await Promise.all(names.filter((name) => /\.(js|css|html|svg|webmanifest)$/.test(name)).map(precompress))
