import { spawn } from 'node:child_process'

type Variables = Record<string, string | undefined>

/** Each shows that there is a screen: the first two on Linux, the third on macOS and the last on Windows. */
const screens = ['DISPLAY', 'WAYLAND_DISPLAY', '__CFBundleIdentifier', 'SESSIONNAME']
const helpers = ['XAUTHORITY', 'XDG_RUNTIME_DIR', 'XDG_CURRENT_DESKTOP', 'DBUS_SESSION_BUS_ADDRESS', 'BROWSER']

/** The variables that a browser needs to open on the user's desktop. Undefined if they show none. */
export function desktopSession(variables: Variables): Record<string, string> | undefined {
  if (!screens.some((name) => variables[name])) return undefined
  return Object.fromEntries(
    [...screens, ...helpers].flatMap((name) => (variables[name] ? [[name, variables[name]]] : [])),
  )
}

/** Opens a link in the user's browser, if there is one. It neither waits nor fails. */
export function openBrowser({ platform, variables }: { platform: string; variables: Variables }, link: string): void {
  const opener = platform === 'darwin' ? 'open' : 'xdg-open'
  const [program, args] = platform === 'win32' ? ['rundll32', ['url.dll,FileProtocolHandler', link]] : [opener, [link]]
  spawn(program, args, { env: variables, detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref()
}
