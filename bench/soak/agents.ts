import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { asToken } from '../../tests/support/api.ts'
import { startShim } from '../../tests/support/mcp.ts'
import { collectNotes, persist, valueFor, type World } from './world.ts'

const answerPattern = /answer-[0-9a-f-]{36}/

const forms = {
  forms: [{ question: 'Host' }, { question: 'Port' }],
  secrets: [{ question: 'Key', secret: true }],
}

function faultIn(form: keyof typeof forms, output: string, answer: string): string | false {
  if (form === 'forms') {
    const whole = new RegExp(`Host.*${valueFor(answer, 0)}.*Port.*${valueFor(answer, 1)}`, 's').test(output)
    return !whole && `wrong form: ${output}`
  }
  const path = /is saved at (\S+)/.exec(output)?.[1]
  if (output.includes(valueFor(answer, 0))) return `shown secret: ${output}`
  return (!path || readFileSync(path, 'utf8') !== valueFor(answer, 0)) && `lost secret: ${output}`
}

/** An agent with a shim of its own. It asks, resumes until it is answered, and asks again. `program` is a release's. */
export async function startAgent(world: World, name: string, token: string, program?: string) {
  // It outlasts each shim, as the key for a secret must.
  const home = mkdtempSync(join(tmpdir(), 'beckon-soak-'))
  const env = { HOME: home, BECKON_WAIT_SECONDS: '8' }
  let launches = 0
  /** Each shim is a run of its own, which a person knows by its client's name. */
  async function launch() {
    const client = `${name}.${launches++}`
    return { name: client, ...(await startShim({ url: world.url, token, name: client, program, env })) }
  }
  let shim = await launch()
  let replacing: Promise<void> | undefined

  async function converse(message: string, form: keyof typeof forms | undefined): Promise<void> {
    let resume: string | undefined
    while (!world.over) {
      await replacing
      const { name: client, ask } = shim
      const result = await ask(resume ? { resume } : { message, questions: forms[form] }).catch(() => undefined)
      world.ledger.shown(client, result?.text ?? '')
      if (result?.handle) resume = result.handle
      else if (result && !result.isError) {
        const answer = answerPattern.exec(result.text)?.[0]
        if (form && answer) world.ledger.check(form, faultIn(form, result.text, answer))
        return world.ledger.delivered(message, answer)
      } else if (result && resume)
        return world.ledger.complain(`lost question: ${message} could not be resumed: ${result.text}`)
      // With no handle, the agent was never told that the question was stored. Asking again would be a new one.
      else if (!resume) return
      // A dead shim fails at once, and asking it without a break would starve the event loop.
      else await sleep(200)
    }
    world.ledger.complain(`undelivered answer: ${message} was still waiting at the end`)
  }

  async function work(): Promise<void> {
    for (let n = 0; world.asking; n++) {
      await sleep(world.random() * 1_500)
      const form = program ? undefined : (['forms', 'secrets'] as const)[Math.floor(world.random() * 4)]
      await converse(`${name} question ${n}`, form)
    }
  }

  return {
    work,
    collectNotes: () => collectNotes(world, shim.name, async () => (await shim.notify({ message: 'Done' })).text),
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
    if (reply?.body.votes?.length !== 2)
      world.ledger.complain(`not approved by two: ${message} ended as ${JSON.stringify(reply?.body)}`)
  }
}
