import type { InitializeConfig, Mermaid } from 'mermaid'

export type DiagramRequest = { library: string; source: string; dark: boolean }

const config: InitializeConfig = {
  suppressErrorRendering: true,
  securityLevel: 'strict',
  secure: ['secure', 'securityLevel', 'maxEdges', 'maxTextSize', 'suppressErrorRendering'],
  maxEdges: 200,
  gantt: { useWidth: 736 },
}

/** The library's one-file build is loaded as it is published, so that one download draws every kind offline. */
async function draw({ library, source, dark }: DiagramRequest): Promise<string> {
  await import(/* @vite-ignore */ library)
  const mermaid: Mermaid = Reflect.get(globalThis, 'mermaid')
  mermaid.initialize({ ...config, theme: dark ? 'dark' : 'default' })
  return (await mermaid.render('diagram', source)).svg
}

addEventListener('message', async ({ data }: MessageEvent<DiagramRequest>) =>
  postMessage(await draw(data).catch(() => null)),
)
