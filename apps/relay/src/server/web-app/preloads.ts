import { apiBase } from '@beckon/contract'
import type { Context } from 'hono'
import type { BuiltFile } from './built-files.ts'

/**
 * Gives the header that has a browser fetch what a question's page reads first beside the app's script, and not after
 * it. That saves a first visit one round trip. The script is named first, or it would queue behind them.
 */
export async function createPreloads(page: BuiltFile | undefined): Promise<(context: Context) => { Link?: string }> {
  const html = new TextDecoder().decode((await page?.read('identity'))?.bytes)
  const scripts = (html.match(/\/assets\/[^"]+\.js/g) ?? []).map((path) => `<${path}>; rel=modulepreload`)

  return ({ req }) => {
    const id = /^\/q\/(\w+)$/.exec(req.path)?.[1]
    if (!id || !req.header('cookie')) return {}
    const reads = [`/questions/${id}`, '/me', '/settings']
    const links = reads.map((path) => `<${apiBase}${path}>; rel=preload; as=fetch; crossorigin`)
    return { Link: [...scripts, ...links].join(', ') }
  }
}
