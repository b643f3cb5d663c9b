import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { png } from '../../support/images.ts'
import { connectOverHttp, startShim } from '../../support/mcp.ts'
import type { Build } from '../build.ts'
import { fieldsOf } from './schemas.ts'
import type { Surface } from './snapshot.ts'

/** Each call should give up at once. This is reached only if the variable or parameter that says so is ignored. */
const patience = { timeout: 20_000 }

/** These count if the shim complains of a value that is no number. */
const numbers = [
  'INTERACTIVE_FEEDBACK_TIMEOUT_SEC',
  'INTERACTIVE_FEEDBACK_REMOTE_IMAGE_TIMEOUT_SEC',
  'INTERACTIVE_FEEDBACK_REMOTE_IMAGE_MAX_BYTES',
]

/** The tools of the shim and of `/mcp`, and the variables and spellings that they take without listing them. */
export async function describeTools(build: Build, { relay, ada }): Promise<Surface> {
  const image = join(relay.home, 'image.png')
  writeFileSync(image, png())
  const connection = { url: relay.url, token: ada.agent.token }
  const mistyped = Object.fromEntries(numbers.map((name) => [name, 'x']))
  const env = { BECKON_WAIT_SECONDS: '1', INTERACTIVE_FEEDBACK_ICON: image, ...mistyped }
  const shim = await startShim({ ...connection, program: build.cli, env })
  const http = await connectOverHttp({ ...connection, query: '?wait=1' }).catch(() => undefined)
  try {
    const ask = (agent, args) => agent?.ask(args, patience).catch(() => undefined)
    const tried = spellings(image)
    const [byShim, byHttp] = await Promise.all([
      ask(shim, { message: 'By the shim' }),
      ask(http, { message: 'By HTTP' }),
      ...tried.map(({ args }) => ask(shim, args)),
    ])
    const { items } = (await ada.get('/questions')).body
    const asked = (text) => items.find(({ message }) => message === text)
    const understood = tried.filter(({ name, holds }) => asked(name) && holds(asked(name)))
    return {
      ...(await listed(shim, 'beckon mcp')),
      ...(await listed(http, '/mcp')),
      '/mcp': thoseThatHold({ 'query wait': byHttp?.handle }),
      'variables of beckon mcp': thoseThatHold({
        BECKON_URL: asked('By the shim'),
        BECKON_TOKEN: asked('By the shim'),
        BECKON_WAIT_SECONDS: byShim?.handle,
        INTERACTIVE_FEEDBACK_ICON: asked('By the shim')?.run.icon,
        ...Object.fromEntries(numbers.map((name) => [name, shim.stderr().includes(name)])),
      }),
      'unlisted arguments of interactive_feedback': Object.fromEntries(understood.map(({ name }) => [name, []])),
    }
  } finally {
    await Promise.all([shim.close(), http?.close()])
  }
}

const thoseThatHold = (evidence) =>
  Object.fromEntries(Object.entries(evidence).flatMap(([name, seen]) => (seen ? [[name, []]] : [])))

async function listed(agent, server: string): Promise<Surface> {
  const { tools = [] } = (await agent?.client.listTools()) ?? {}
  return Object.fromEntries(
    tools.map(({ name, inputSchema }) => [`tool ${name} of ${server}`, fieldsOf(inputSchema, { name: 'arguments' })]),
  )
}

/** One call for each spelling, whose message is its name, with what must hold of the question that it makes. */
function spellings(image: string) {
  const each = (prefix, keys, args, holds) =>
    keys.map((key) => ({ name: prefix + key, args: { message: prefix + key, ...args(key) }, holds }))
  const top = (keys, value, holds) => each('', keys, (key) => ({ [key]: value, predefined_options: ['A', 'B'] }), holds)
  const inOption = (keys, option, holds) =>
    each('predefined_options[].', keys, (key) => ({ predefined_options: [option(key)] }), holds)
  const inImage = (keys, value) =>
    each('message_images[].', keys, (key) => ({ message_images: [{ [key]: value }] }), hasImage)
  const hasImage = ({ attachments }) => attachments.length === 1
  const hasOption = ({ options }) => options[0]?.label === 'A'
  const recommends = ({ options }) => options[0]?.recommended
  const offersYes = ({ options }) => options[0]?.label === 'Yes'
  const describes = ({ options }) => options[0]?.description === 'D'

  return [
    ...each('', ['summary', 'prompt', 'question', 'text'], (key) => ({ message: undefined, [key]: key }), Boolean),
    ...each('', ['options', 'choices'], (key) => ({ [key]: ['A'] }), hasOption),
    ...each('', ['question_type'], (key) => ({ [key]: 'yesno' }), offersYes),
    ...top(['images'], [image], hasImage),
    ...top(['header_label', 'header'], 'T', ({ title }) => title === 'T'),
    ...top(['multi_select', 'multiSelect'], true, ({ multiple }) => multiple),
    ...top(['feedback_placeholder', 'placeholder'], 'P', ({ placeholder }) => placeholder === 'P'),
    ...top(['predefined_options_defaults'], [true], recommends),
    ...inOption(['label', 'text', 'value', 'title', 'name'], (key) => ({ [key]: 'A' }), hasOption),
    ...inOption(['description'], (key) => ({ label: 'A', [key]: 'D' }), describes),
    ...inOption(['recommended', 'default', 'selected', 'checked'], (key) => ({ label: 'A', [key]: true }), recommends),
    ...inImage(['path', 'url', 'uri', 'src'], image),
    ...inImage(['data'], png().toString('base64')),
  ]
}
