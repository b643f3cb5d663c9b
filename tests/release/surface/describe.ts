import type { Build } from '../build.ts'
import { startRelayOf } from '../programs.ts'
import { describeCommands } from './commands.ts'
import { describeOpenApi } from './schemas.ts'
import type { Parts, Surface } from './snapshot.ts'
import { describeTools } from './tools.ts'

const metricsToken = 'a-token-for-the-metrics-of-this-test'
const outsideOpenApi = ['/', '/sw.js', '/manifest.webmanifest', '/beckon.tgz', '/healthz', '/metrics']

/** Takes a build's surface by running it, as an outside program would. */
export async function describeBuild(build: Build): Promise<Surface> {
  const { relay, ada } = await startRelayOf(build, { BECKON_METRICS_TOKEN: metricsToken })
  try {
    const surface = {
      ...describeOpenApi((await ada.get('/openapi.json')).body),
      ...(await describeTools(build, { relay, ada })),
      ...(await describeCommands(build, relay.home)),
    }
    for (const path of outsideOpenApi) {
      const response = await fetch(relay.url + path, { headers: { authorization: `Bearer ${metricsToken}` } })
      if (response.ok) surface[`GET ${path}`] = await describeResponse(response)
    }
    return surface
  } finally {
    await relay.remove()
  }
}

async function describeResponse(response: Response): Promise<Parts> {
  const [mediaType] = response.headers.get('content-type').split(';')
  const text = await response.text()
  const fields = mediaType === 'application/json' ? Object.keys(JSON.parse(text)) : []
  const headers = ['etag', 'x-request-id'].filter((name) => response.headers.has(name))
  const metrics = [...text.matchAll(/^# TYPE (beckon_\w+) (\w+)/gm)]
  return Object.fromEntries([
    ['reply', [mediaType]],
    ...fields.map((name) => [`reply.${name}`, []]),
    ...headers.map((name) => [`reply header ${name}`, []]),
    ...metrics.map(([, name, type]) => [`metric ${name}`, [type]]),
  ])
}
