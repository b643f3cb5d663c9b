export const machineName = 'laptop.tail1234.ts.net'

/** Runs as the `tailscale` command, and behaves as that one's source says. The daemon's state is in a file. */
function command(fs, args, { HOME, TAILSCALE_BE_CLI }) {
  if (!TAILSCALE_BE_CLI) return console.log('The Tailscale GUI failed to start.')
  const file = `${HOME}/../tailnet.json`
  const tailnet = JSON.parse(fs.readFileSync(file, 'utf8'))
  const { name, state, magicDns, https, funnel, config } = tailnet
  if (state === 'no daemon') {
    console.error('failed to connect to local tailscaled')
    process.exit(1)
  }
  if (args[0] === 'status') {
    const names = { CurrentTailnet: { MagicDNSEnabled: magicDns }, CertDomains: https ? [name] : null }
    return console.log(JSON.stringify({ BackendState: state, Self: { DNSName: `${name}.` }, ...names }))
  }
  if (args[1] === 'status') return console.log(JSON.stringify(config))

  const flag = (wanted) => args.find((arg) => arg.startsWith(`--${wanted}=`))?.split('=')[1]
  const [port, target] = [flag('https'), args.at(-1)]
  const address = `${name}:${port}`
  if (args[0] === 'funnel' && !funnel) return console.log('Funnel is not enabled on your tailnet.')
  if (target === 'off') {
    const { Handlers } = config.Web[address]
    for (const path of Object.keys(Handlers)) if (path === (flag('set-path') ?? path)) delete Handlers[path]
    if (Object.keys(Handlers).length === 0) {
      for (const table of Object.values(config)) for (const key of [port, address]) delete table[key]
    }
  } else {
    if (!https) return console.log('Serve is not enabled on your tailnet.')
    config.TCP[port] = { HTTPS: true }
    config.Web[address] = { Handlers: { ...config.Web[address]?.Handlers, '/': { Proxy: target } } }
    config.AllowFunnel[address] = args[0] === 'funnel' || undefined
  }
  fs.writeFileSync(file, JSON.stringify(tailnet))
}

/** Puts a stand-in for Tailscale on the desk's PATH. Its port 443 is somebody else's. */
export function installTailscale(desk, given = {}) {
  const read = () => JSON.parse(desk.read('../tailnet.json'))
  const write = (tailnet) => desk.write('../tailnet.json', JSON.stringify(tailnet))
  const tailscale = {
    set: (changes) => write({ ...read(), ...changes }),
    /** As its user would, by hand. */
    serve(port, path, target) {
      const { config } = read()
      const address = `${machineName}:${port}`
      config.TCP[port] = { HTTPS: true }
      config.Web[address] = { Handlers: { ...config.Web[address]?.Handlers, [path]: { Proxy: target } } }
      tailscale.set({ config })
    },
    /** A line for each path that it serves. */
    served() {
      const { Web, AllowFunnel } = read().config
      return Object.entries(Web).flatMap(([address, { Handlers }]) =>
        Object.entries(Handlers).map(
          ([path, { Proxy: target }]) =>
            `${AllowFunnel[address] ? 'public' : 'tailnet'} ${address.split(':')[1]}${path} ${target}`,
        ),
      )
    },
  }
  const config = { TCP: {}, Web: {}, AllowFunnel: {} }
  write({ name: machineName, state: 'Running', magicDns: true, https: true, funnel: true, config, ...given })
  tailscale.serve(443, '/', 'http://127.0.0.1:3000')
  desk.write('../tailscale.cjs', `(${command})(require('node:fs'), process.argv.slice(2), process.env)`)
  desk.standIn('tailscale', `exec "${process.execPath}" "$HOME/../tailscale.cjs" "$@"`)
  return tailscale
}
