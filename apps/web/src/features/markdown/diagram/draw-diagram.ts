import libraryUrl from '@mermaid-js/tiny/dist/mermaid.tiny.js?url'
import frameUrl from './diagram-frame.html?url'
import sandboxScript from './sandbox.js?raw'

export type DrawnDiagram = { url: string; width: number; height: number }
export type SandboxRequest = { library: Blob } | { source: string; config: object }

/** What we use of Mermaid's small build, which comes with no types. The full one would add half to the install. */
export type Mermaid = {
  startOnLoad: boolean
  initialize(config: object): void
  render(id: string, source: string): Promise<{ svg: string }>
}

const config = {
  startOnLoad: false,
  suppressErrorRendering: true,
  fontFamily: 'system-ui, sans-serif',
  htmlLabels: false,
  securityLevel: 'strict',
  secure: ['secure', 'securityLevel', 'htmlLabels', 'maxEdges', 'maxTextSize', 'suppressErrorRendering', 'fontFamily'],
  maxEdges: 200,
  journey: { textPlacement: 'tspan' },
  timeline: { textPlacement: 'tspan' },
}

/** A Gantt chart takes the width of the body. */
const sandboxPage = `<!doctype html>
<body style="width: 46rem; font: 16px system-ui, sans-serif">
<script src="data:text/javascript,${encodeURIComponent(sandboxScript)}"></script>`

/** A sandbox whose script a proxy's own policy has blocked never replies. */
const startWithinMs = 30_000

let opening: Promise<HTMLIFrameElement> | undefined

/** Draws Mermaid source as an image, in which nothing can run or load. Throws if it cannot. */
export async function drawDiagram(source: string, dark: boolean): Promise<DrawnDiagram> {
  opening ??= openSandbox().catch((error) => {
    opening = undefined
    throw error
  })
  return asImage(await ask(await opening, { source, config: { ...config, theme: dark ? 'dark' : 'default' } }))
}

/**
 * Mermaid lays a diagram out with inline styles, which the app's policy refuses, so it runs in a sandbox. A sandbox has
 * neither the cookies that a proxy may want nor the service worker's cache, so it fetches nothing: the app hands it the
 * library, and it inherits its policy from an empty page, which the app loads like any other of its files.
 */
async function openSandbox(): Promise<HTMLIFrameElement> {
  const frame = Object.assign(document.createElement('iframe'), { src: frameUrl, className: 'diagram-frame' })
  try {
    const [response] = await Promise.all([fetch(libraryUrl), load(frame, document)])
    if (!response.ok || !frame.contentDocument) throw new Error('The diagram library or its frame did not load.')
    const library = await response.blob()
    const sandbox = Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', srcdoc: sandboxPage })
    await load(sandbox, frame.contentDocument)
    await ask(sandbox, { library }, AbortSignal.timeout(startWithinMs))
    return sandbox
  } catch (error) {
    frame.remove()
    throw error
  }
}

function load(frame: HTMLIFrameElement, into: Document): Promise<unknown> {
  return new Promise((onload) => into.body.append(Object.assign(frame, { onload })))
}

function ask(sandbox: HTMLIFrameElement, request: SandboxRequest, signal?: AbortSignal): Promise<string> {
  const { port1, port2 } = new MessageChannel()
  return new Promise<string>((resolve, reject) => {
    signal?.addEventListener('abort', () => reject(signal.reason))
    port1.onmessage = ({ data }) => (typeof data === 'string' ? resolve(data) : reject(new Error('Mermaid failed.')))
    // An opaque origin has no name to address.
    sandbox.contentWindow?.postMessage(request, '*', [port2])
  }).finally(() => port1.close())
}

async function asImage(svg: string): Promise<DrawnDiagram> {
  const [, , width = 600, height = 400] = /viewBox="([^"]+)"/.exec(svg)?.[1]?.split(' ').map(Number) ?? []
  const image = new Image()
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`
  await image.decode()
  return { url: image.src, width: Math.ceil(width), height: Math.ceil(height) }
}
