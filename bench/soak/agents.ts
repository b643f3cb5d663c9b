import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { asToken } from '../../tests/support/api.ts'
import { startHookedAgent } from '../../tests/support/hooked-agent.ts'
import { startShim } from '../../tests/support/mcp.ts'
import { persist, valueFor, type World } from './world.ts'

const answerPattern = /answer-[0-9a-f-]{36}/

const forms = {
  forms: [{ question: 'Host' }, { question: 'Port' }],
  secrets: [{ question: 'Key', secret: true }],
}

function faultIn(form: keyof typeof forms, output: string, answer: string): string | false {
  if (form === 'forms') {
    const whole = new RegExp(`Host.*${valueFor(answer, 0)}.*Port.*${valueFor(answer, 1)}`, 's').test(output)
    return !whole && `misdelivered: a form read ${output}`
  }
  const path = /is saved at (\S+)/.exec(output)?.[1]
  if (output.includes(valueFor(answer, 0))) return `misdelivered: a secret was shown in ${output}`
  return (!path || readFileSync(path, 'utf8') !== valueFor(answer, 0)) && `lost secret: ${output}`
}

/** An agent with a shim of its own. It asks, resumes until it is answered, and asks again. `program` is a release's. */
export async function startAgent(world: World, name: string, token: string, program?: string) {
  // It outlasts each shim, as the key for a secret must.
  const home = mkdtempSync(join(tmpdir(), 'beckon-soak-'))
  const launch = () =>
    startShim({ url: world.url, token, name, program, env: { HOME: home, BECKON_WAIT_SECONDS: '8' } })
  let shim = await launch()
  let replacing: Promise<void> | undefined

  async function converse(message: string, form: keyof typeof forms | undefined): Promise<void> {
    let resume: string | undefined
    while (!world.over) {
      await replacing
      const result = await shim.ask(resume ? { resume } : { message, questions: forms[form] }).catch(() => undefined)
      world.ledger.shown(name, result?.text ?? '')
      if (result?.handle) resume = result.handle
      else if (result && !result.isError) {
        const answer = answerPattern.exec(result.text)?.[0]
        if (form && answer) world.ledger.check(form, faultIn(form, result.text, answer))
        return world.ledger.delivered(message, answer)
      } else if (result && resume)
        return world.ledger.complain(`lost question: ${message} could not be resumed: ${result.text}`)
      // With no handle, the agent was never told that the question was stored. Asking again would be a new one.
      else if (!resume) return
    }
    world.ledger.complain(`undelivered: ${message} was still waiting at the end`)
  }

  async function work(): Promise<void> {
    for (let n = 0; world.asking; n++) {
      await sleep(world.random() * 3_000)
      const form = program ? undefined : (['forms', 'secrets'] as const)[Math.floor(world.random() * 4)]
      await converse(`${name} question ${n}`, form)
    }
  }

  return {
    work,
    killShim() {
      replacing ??= (async () => {
        await shim.kill()
        await shim.close()
        shim = await launch()
        replacing = undefined
      })()
      return replacing
    },
    close: () => shim.close().finally(() => rmSync(home, { recursive: true, force: true })),
  }
}

/** A script that holds one deploy after another for two approvals. */
export async function gateDeploys(world: World, team: string, token: string): Promise<void> {
  const script = asToken(world.url, token)
  for (let n = 0; world.asking; n++) {
    const message = `${team} deploy ${n}`
    const body = { message, to: team, approvals: 2, options: [{ label: 'Yes' }, { label: 'No' }] }
    let reply = await persist(world, () => script.post('/questions', body, { headers: { 'idempotency-key': message } }))
    const id = reply?.body.id
    while (reply?.body.state === 'open') reply = await persist(world, () => script.get(`/questions/${id}?wait=5`))
    if (reply?.body.votes?.length !== 2) world.ledger.complain(`${message} ended as ${JSON.stringify(reply?.body)}`)
  }
}

/** An agent with hooks, whose user stops each of its turns. No tool may start once the app shows that as confirmed. */
export async function stopEachTurn(world: World, name: string, token: string, user): Promise<void> {
  const agent = await startHookedAgent({ url: world.url, token, withShim: true })
  const readRun = async () =>
    (await persist(world, () => user.get('/runs')))?.body.items.find((run) => run.task === name)

  async function runTool(): Promise<boolean> {
    if (await agent.call('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'make' } })) return false
    world.ledger.shown(name, JSON.stringify((await agent.call('PostToolBatch')) ?? ''))
    await sleep(world.random() * 200)
    return true
  }

  while (world.asking) {
    await agent.hook('UserPromptSubmit', { prompt: name })
    let run = await readRun()
    while (!world.over && (run?.state !== 'working' || run.control)) {
      // A stop whose reply was lost is sent again, and may meet the next turn.
      if (!(await runTool())) await agent.hook('UserPromptSubmit', { prompt: name })
      run = await readRun()
    }
    await persist(world, () => user.post(`/runs/${run?.id}/control`, { action: 'stop' }))
    let running = true
    while (!world.over && !(await readRun())?.control?.confirmed) running &&= await runTool()
    if (world.over) world.ledger.complain(`lost stop: ${name} never confirmed it`)
    else world.ledger.check('stops', running && (await runTool()) && `${name} ran a tool after its stop was confirmed`)
  }
  await agent.close()
}
