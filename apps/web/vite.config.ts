import { createRequire } from 'node:module'
import { join } from 'node:path'
import { defineConfig, type HtmlTagDescriptor, type Plugin, type Rolldown } from 'vite'
import { VitePWA } from 'vite-plugin-pwa'

const root = import.meta.dirname

/** Diagrams, math and highlighting are megabytes that most people never need, so they are stored only once used. */
function chunkName({ moduleIds, isEntry }: Rolldown.PreRenderedChunk): string {
  const ours = moduleIds.some((id) =>
    /apps\/web\/src\/|packages\/(contract|markdown)\/|\/(lucide|uqr)\/|rolldown\/runtime/.test(id),
  )
  const heavy = moduleIds.some((id) => /node_modules\/(mermaid|temml|highlight\.js)\//.test(id))
  return `assets/${isEntry || (ours && !heavy) ? '' : 'on-demand/'}[name]-[hash].js`
}

/** In a page this library asks the DOM what `&le;` means. A worker has no DOM, so it gets the build with a table. */
const entityTable: Plugin = {
  name: 'entity-table',
  enforce: 'pre',
  resolveId: (id) => (id === 'decode-named-character-reference' ? createRequire(import.meta.url).resolve(id) : null),
}

/**
 * The page's own script only imports the app. Naming the app in the page has the browser fetch the two together.
 * The Markdown parser is slow to start, so it is a script of its own, which runs while the larger app still downloads.
 */
const preloadApp: Plugin = {
  name: 'preload-app',
  transformIndexHtml(_html, { bundle = {} }) {
    const tags = (file: RegExp, tag: string, attrs: (url: string) => HtmlTagDescriptor['attrs']): HtmlTagDescriptor[] =>
      Object.keys(bundle)
        .filter((name) => file.test(name))
        .map((name) => ({ tag, attrs: { crossorigin: true, ...attrs(`/${name}`) }, injectTo: 'head' }))
    return [
      ...tags(/^assets\/parser-.+\.js$/, 'script', (src) => ({ type: 'module', async: true, src })),
      ...tags(/^assets\/show-app-.+\.js$/, 'link', (href) => ({ rel: 'modulepreload', href })),
      ...tags(/^assets\/show-app-.+\.css$/, 'link', (href) => ({ rel: 'stylesheet', href })),
    ]
  },
}

const installable = VitePWA({
  strategies: 'injectManifest',
  srcDir: 'src/worker',
  filename: 'sw.ts',
  // `keep-current.ts` registers the worker, and chooses when a new release reloads the page.
  injectRegister: false,
  includeManifestIcons: false,
  integration: { configureCustomSWViteBuild: (config) => void Object.assign(config, { logLevel: 'warn' }) },
  injectManifest: { rollupFormat: 'iife', globPatterns: ['index.html', 'icon.svg', 'assets/*.{js,css}'] },
  manifest: {
    id: '/',
    name: 'Beckon',
    short_name: 'Beckon',
    description: 'Answer your agents from anywhere.',
    display: 'standalone',
    background_color: '#ffffff',
    theme_color: '#ffffff',
    icons: [
      { src: '/icon.svg', sizes: 'any', type: 'image/svg+xml' },
      { src: '/icon-192.png', sizes: '192x192', type: 'image/png' },
      { src: '/icon-512.png', sizes: '512x512', type: 'image/png' },
      { src: '/icon-maskable.png', sizes: '512x512', type: 'image/png', purpose: 'maskable' },
    ],
  },
})

export default defineConfig({
  root,
  plugins: [{ ...entityTable, apply: 'serve' }, preloadApp, installable],
  worker: { plugins: () => [entityTable] },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    // The policy allows no fonts from data URLs.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    rolldownOptions: {
      // Unless the app is an entry too, it imports the bundler's helpers, at the cost of a round trip.
      input: ['index.html', 'src/shell/show-app.tsx'].map((name) => join(root, name)),
      // It would warn of every lazy component that shares a chunk with one that imports it.
      checks: { ineffectiveDynamicImport: false },
      preserveEntrySignatures: 'allow-extension',
      output: {
        chunkFileNames: chunkName,
        assetFileNames: ({ names }) =>
          `assets/${names.some((name) => name.startsWith('mermaid.')) ? 'on-demand/' : ''}[name]-[hash][extname]`,
        codeSplitting: {
          groups: [
            { name: 'main', test: /src\/main\.ts|index\.html/ },
            { name: 'parser', test: /packages\/markdown\// },
            { name: 'show-app', tags: ['$initial'] },
            // The worker stores one file after another, so a chunk for each lazy screen would make installing slow.
            { name: 'question-parts', test: /src\/features\/(question|permission|files|comments|summaries)\// },
            { name: 'images', test: /src\/features\/images\// },
            { name: 'screens', test: /apps\/web\/src\/(?!features\/(markdown\/|inbox\/first-steps))/ },
          ],
        },
      },
    },
  },
})
