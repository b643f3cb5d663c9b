// Runs in the sandbox exactly as written here, so it is plain JavaScript and imports nothing.

/** @returns {import('./draw-diagram.ts').Mermaid} */
const library = () => Reflect.get(window, 'mermaid')

/** @param {import('./draw-diagram.ts').SandboxRequest} request */
async function handle(request) {
  if ('library' in request) {
    const script = Object.assign(document.createElement('script'), { src: URL.createObjectURL(request.library) })
    await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })))
    library().startOnLoad = false
    return ''
  }
  library().initialize(request.config)
  const { svg } = await library().render(`diagram-${crypto.getRandomValues(new Uint32Array(1))}`, request.source)
  // Mermaid writes HTML, and an image must be XML.
  return new XMLSerializer().serializeToString(document.createRange().createContextualFragment(svg))
}

addEventListener('message', async ({ source, data, ports: [port] }) => {
  if (source === parent.parent) port?.postMessage(await handle(data).catch(() => null))
})
