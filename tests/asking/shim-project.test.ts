import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { temporaryHome } from '../support/cli.ts'
import { png } from '../support/images.ts'
import { useScene } from '../support/mcp-scene.ts'

const scene = useScene()

function makeProject(name) {
  const directory = join(temporaryHome(), name)
  mkdirSync(directory)
  writeFileSync(join(directory, 'shot.png'), png({ width: 8, height: 8 }))
  return directory
}

let asked = 0
/** The project that a question carries, and whether its relative image was found. */
async function askFrom(shim, args = {}) {
  const question = { message: `Like this, ${++asked}?`, message_images: ['shot.png'], ...args }
  const { question: sent, text } = await scene.exchange(shim, question, { text: 'Yes' })
  return { project: sent.run.project, found: !text.includes('shot.png') }
}

test.each([1, 2])('started in the home folder, it takes the first usable root, asking once (SDK %i)', async (sdk) => {
  const home = temporaryHome()
  const uris = ['file://elsewhere/share', 'file:///not/there', pathToFileURL(makeProject('my 店')).href]
  let requests = 0
  const roots = () => ++requests && uris
  const shim = await scene.shim({ sdk, cwd: home, env: { HOME: home }, roots })
  await shim.client.listTools()
  expect(requests).toBe(0)
  for (const _ of ['first', 'again']) expect(await askFrom(shim)).toEqual({ project: 'my 店', found: true })
  expect(requests).toBe(1)
})

test('it follows a change of roots, and a directory that the model names', async () => {
  let directory = makeProject('shop')
  const shim = await scene.shim({ cwd: '/', roots: () => [pathToFileURL(directory).href] })
  expect(await askFrom(shim, { project_directory: '.' })).toEqual({ project: 'shop', found: true })
  directory = makeProject('blog')
  await shim.client.sendRootsListChanged()
  expect(await askFrom(shim)).toEqual({ project: 'blog', found: true })

  for (const { inputSchema } of (await shim.client.listTools()).tools) {
    expect(inputSchema.properties).toHaveProperty('project_directory')
  }
  expect(await askFrom(shim, { project_directory: makeProject('wiki') })).toEqual({ project: 'wiki', found: true })
  expect(await askFrom(shim)).toEqual({ project: 'wiki', found: true })

  const elsewhere = { message: 'This?', project_directory: makeProject('payroll'), diff: 'working' }
  execFileSync('git', ['init', elsewhere.project_directory], { stdio: 'ignore' })
  expect((await shim.ask(elsewhere)).text, 'a repository beyond its roots').toMatch(/^FAILED.*no project/)
})

test("a client that never lists its roots still asks, from its workspace variable's folder", async () => {
  const env = { WORKSPACE_FOLDER_PATHS: `${makeProject('shop')},${makeProject('blog')}` }
  const shim = await scene.shim({ cwd: '/', env, roots: () => new Promise(() => {}) })
  expect(await askFrom(shim)).toEqual({ project: 'shop', found: true })
})

test('started in a project, it stays there', async () => {
  const other = makeProject('blog')
  const shim = await scene.shim({ cwd: makeProject('shop'), roots: () => [pathToFileURL(other).href] })
  expect(await askFrom(shim, { project_directory: other })).toEqual({ project: 'shop', found: true })
})
