import { existsSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { findOnPath, root, runOrExit, say } from './shell.js'

/**
 * Installs Debian packages, where this user can do so without a prompt for anything but sudo's password.
 * @param {string[]} packages
 * @returns {boolean} whether that was possible
 */
function aptInstall(packages) {
  const asRoot = process.getuid?.() === 0
  if (!findOnPath('apt-get') || !(asRoot || findOnPath('sudo'))) return false
  say(`installing ${packages.join(', ')} with apt-get…`)
  for (const args of [['update'], ['install', '-y', '--no-install-recommends', ...packages]]) {
    const command = ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args]
    runOrExit(asRoot ? 'env' : 'sudo', asRoot ? command : ['env', ...command])
  }
  return true
}

/**
 * A program's path: from PATH, else from its Debian packages, else from conda-forge into `.cache/`.
 * @param {string} name
 * @param {{ apt?: string[], conda?: string }} sources
 * @returns {string}
 */
export function obtainProgram(name, { apt, conda }) {
  const prefix = join(root, '.cache', 'programs', name)
  const find = () => findOnPath(name) ?? [join(prefix, 'bin', name)].find((path) => existsSync(path))
  if (!find() && apt) aptInstall(apt)
  if (!find() && conda && findOnPath('micromamba')) {
    say(`installing ${conda} from conda-forge…`)
    runOrExit('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', conda])
  }
  return (
    find() ?? missing(`${name} was not found. Install it${conda ? ', or micromamba to fetch it,' : ''} and try again.`)
  )
}

/** @returns {Promise<string>} */
export async function obtainChromium() {
  const { chromium } = await import('playwright-core')
  const find = () =>
    [
      process.env.CHROME_PATH,
      ...['chromium', 'google-chrome', 'google-chrome-stable', 'chromium-browser'].map(findOnPath),
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      '/Applications/Chromium.app/Contents/MacOS/Chromium',
      `${process.env.PROGRAMFILES}\\Google\\Chrome\\Application\\chrome.exe`,
      chromium.executablePath(),
    ].find((path) => path && existsSync(path))
  // Ubuntu's package is only a pointer to a snap, so there Playwright's own download is the way.
  const debian = existsSync('/etc/debian_version') && !existsSync('/etc/lsb-release')
  if (!find() && !(debian && aptInstall(['chromium', 'chromium-headless-shell', 'fonts-noto-cjk']))) {
    say('downloading Chromium…')
    runOrExit(process.execPath, ['node_modules/playwright-core/cli.js', 'install', 'chromium'])
  }
  return find() ?? missing('Chrome or Chromium was not found. Install one, or set CHROME_PATH.')
}

/** @returns {string} the directory that holds `initdb` and `postgres` */
export function obtainPostgres() {
  const debian = '/usr/lib/postgresql'
  const find = () => {
    const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : []
    const candidates = [findOnPath('initdb'), ...versions.map((version) => join(debian, version, 'bin', 'initdb'))]
    return candidates.find((path) => path && existsSync(path))
  }
  if (!find()) aptInstall(['postgresql'])
  return dirname(find() ?? missing("PostgreSQL's initdb was not found. Install PostgreSQL and put it on PATH."))
}

/**
 * @param {string} message
 * @returns {never}
 */
function missing(message) {
  say(message)
  process.exit(1)
}
