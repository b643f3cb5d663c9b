import { readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { defineConfig, type Plugin, type Rolldown } from 'vite'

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

/** In a page this library asks the DOM what `&le;` means. A worker has no DOM, so it gets the build with a table. */
const entityTable: Plugin = {
  name: 'entity-table',
  enforce: 'pre',
  resolveId: (id) => (id === 'decode-named-character-reference' ? createRequire(import.meta.url).resolve(id) : null),
}

/**
 * marked ends by making a default instance, which keeps its whole HTML renderer in the bundle. The app uses only the
 * lexer. If a release ends otherwise this changes nothing, and the test of a first visit's size says so.
 */
const lexerOnly: Plugin = {
  name: 'lexer-only',
  apply: 'build',
  transform: {
    filter: { id: /marked\.esm\.js$/ },
    handler: (code) =>
      code.replace(
        /var \w+=new \w+;function [^\n]*export\{.*?(\w+ as Lexer),.*?(\w+ as Tokenizer),.*\}/,
        'export{$1,$2}',
      ),
  },
}

/** The page's own script only imports the app. Naming the app in the page has the browser fetch the two together. */
const preloadApp: Plugin = {
  name: 'preload-app',
  transformIndexHtml: (_html, { bundle = {} }) =>
    Object.keys(bundle)
      .filter((name) => name.startsWith('assets/show-app-'))
      .map((name) => ({
        tag: 'link',
        attrs: { rel: name.endsWith('.css') ? 'stylesheet' : 'modulepreload', crossorigin: true, href: `/${name}` },
        injectTo: 'head',
      })),
}

/** Chromium then compiles the app on another thread as it arrives, and not function by function while it starts. */
const compileEagerly: Plugin = {
  name: 'compile-eagerly',
  generateBundle: {
    // The hint counts only on the first line, where Vite puts a list of its own.
    order: 'post',
    handler(_options, bundle) {
      for (const file of Object.values(bundle))
        if (file.type === 'chunk' && file.isEntry) file.code = `//# allFunctionsCalledOnLoad\n${file.code}`
    },
  },
}

export default defineConfig({
  root,
  plugins: [{ ...entityTable, apply: 'serve' }, lexerOnly, preloadApp, compileEagerly],
  worker: { plugins: () => [entityTable] },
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
      // Unless the app is an entry too, it imports the bundler's helpers, at the cost of a round trip.
      input: [...pages, 'src/shell/show-app.tsx'].map((name) => join(root, name)),
      preserveEntrySignatures: 'allow-extension',
      output: {
        chunkFileNames: chunkName,
        assetFileNames: ({ names }) =>
          `assets/${names.some((name) => /^(mermaid|diagram-frame)\./.test(name)) ? 'on-demand/' : ''}[name]-[hash][extname]`,
        codeSplitting: {
          groups: [
            { name: 'main', test: /src\/main\.ts|index\.html/ },
            // One file compresses better than the dozen that sharing with lazy screens would split it into.
            { name: 'show-app', tags: ['$initial'] },
          ],
        },
      },
    },
  },
})
