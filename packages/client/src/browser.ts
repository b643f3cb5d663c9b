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

/** Opens a link on the desktop that `desktopSession` described. It never fails, since a machine may have no browser. */
export async function openBrowser(session: Record<string, string>, link: string): Promise<void> {
  // The library starts the browser with this process's variables, from which a client may have taken the session's.
  Object.assign(process.env, session)
  const { default: open } = await import('open')
  await open(link).catch(() => {})
}
