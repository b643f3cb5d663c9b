import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { root, runOrExit, say } from './shell.js'
import { unlessDone } from './stamps.js'

const shared = ['package.json', 'package-lock.json', 'packages']

/** @type {Record<string, { title: string, inputs: string[] }>} */
const parts = {
  cli: { title: 'the agent command', inputs: [...shared, 'apps/cli', 'scripts/bundle.js'] },
  relay: { title: 'the relay', inputs: [...shared, 'apps/relay', 'scripts/bundle.js', 'drizzle'] },
  web: {
    title: 'the app',
    inputs: ['package-lock.json', 'packages/contract', 'packages/markdown', 'packages/mask', 'apps/web'],
  },
}

/**
 * Builds each part into `dist/`, unless its sources are unchanged.
 * @param {string[]} [names]
 */
export async function build(names = Object.keys(parts)) {
  for (const name of names) {
    const part = parts[name]
    if (!part) throw new Error(`There is no part "${name}". The parts are ${Object.keys(parts).join(', ')}.`)
    await unlessDone({ stamp: `dist/${name}/.built`, inputs: part.inputs }, () => {
      say(`building ${part.title}…`)
      rmSync(join(root, 'dist', name), { recursive: true, force: true })
      runOrExit(process.execPath, [`apps/${name}/build.js`], { NODE_ENV: 'production' })
    })
  }
}
