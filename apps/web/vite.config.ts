import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { defineConfig, type Rolldown } from 'vite'

const root = import.meta.dirname
const pages = readdirSync(root).filter((name) => name.endsWith('.html'))

/** Diagrams, math and highlighting are megabytes that most people never need, so they are stored only once used. */
function chunkName({ moduleIds, isEntry }: Rolldown.PreRenderedChunk): string {
  const ours = moduleIds.some((id) =>
    /apps\/web\/src\/|packages\/(contract|markdown)\/|\/(lucide|uqr)\/|rolldown\/runtime/.test(id),
  )
  const heavy = moduleIds.some((id) => /node_modules\/(@mermaid-js|temml|highlight\.js)\//.test(id))
  return `assets/${isEntry || (ours && !heavy) ? '' : 'on-demand/'}[name]-[hash].js`
}

export default defineConfig({
  root,
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    // The policy allows no fonts from data URLs.
    assetsInlineLimit: 0,
    modulePreload: {
      polyfill: false,
      // Naming the libraries here as well would make every first visit larger.
      resolveDependencies: (_file, dependencies) => dependencies.filter((name) => !name.includes('on-demand')),
    },
    rolldownOptions: {
      input: pages.map((name) => join(root, name)),
      output: {
        chunkFileNames: chunkName,
        assetFileNames: ({ names }) =>
          `assets/${names.some((name) => /^(mermaid|diagram-frame)\./.test(name)) ? 'on-demand/' : ''}[name]-[hash][extname]`,
        // One file compresses better than the dozen that sharing with lazy screens would split it into.
        codeSplitting: {
          groups: [
            { name: 'app', tags: ['$initial'] },
            // Every visit loads these, and each is smaller than the headers of a request.
            { name: 'background', test: /notifications\/(background|presence|push-support|subscription)\.ts/ },
          ],
        },
      },
    },
  },
})
