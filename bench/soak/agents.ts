import { mkdtempSync, readFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { asToken } from '../../tests/support/api.ts'
import { removeHome } from '../../tests/support/home.ts'
import { startShim } from '../../tests/support/mcp.ts'
import { sleepWithRun } from './sleeping.ts'
import { collectOwed, persist, valueFor, type World } from './world.ts'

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

/** An agent with a shim of its own. It asks, resumes until it is answered, and asks again. `release` is its first program. */
export async function startAgent(world: World, name: string, token: string, user, release?: string) {
  let program = release
  let mustUpdate = false
  let isAsleep = false
  // It outlasts each shim, as the key for a secret must.
  const home = mkdtempSync(join(tmpdir(), 'beckon-soak-'))
  const env = { HOME: home, BECKON_WAIT_SECONDS: '8' }
  let launches = 0
  /** Each shim is a run of its own, which a person knows by its client's name. */
  async function launch() {
    const client = `${name}.${launches++}`
    return {
      name: client,
      isRelease: program !== undefined,
      ...(await startShim({ url: world.url, token, name: client, program, env })),
    }
  }
  let shim = await launch()
  let replacing: Promise<void> | undefined

  async function converse(message: string, form: keyof typeof forms | undefined): Promise<void> {
    let resume: string | undefined
    while (!world.over) {
      await replacing
      const { name: client, ask } = shim
      if (!resume) world.ledger.asked(message, client)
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

  function killShim(): Promise<void> {
    replacing ??= (async () => {
      await shim.kill()
      await shim.close()
      shim = await launch()
      replacing = undefined
    })()
    return replacing
  }

  /** Today's relay gives a release's shim the answer that it waits for, but takes no new question from it. */
  async function update(): Promise<void> {
    await replacing
    program = undefined
    await killShim()
  }

  async function work(): Promise<void> {
    for (let n = 0; world.asking; n++) {
      await sleep(world.random() * 1_500)
      if (mustUpdate && shim.isRelease) await update()
      const form = shim.isRelease ? undefined : (['forms', 'secrets'] as const)[Math.floor(world.random() * 4)]
      await converse(`${name} question ${n}`, form)
    }
  }

  return {
    work,
    async collectOwed(): Promise<void> {
      if (mustUpdate && shim.isRelease) await update()
      await collectOwed(world, shim.name, async () => (await shim.notify({ message: 'Done' })).text)
    },
    killShim,
    isAsleep: () => isAsleep,
    /** Its shim is replaced with today's once its question is answered. */
    updateSoon(): void {
      mustUpdate = true
    },
    /** Its machine sleeps, if it has a run by now. */
    async sleep(): Promise<void> {
      const { name: client, pid } = shim
      const run = (await persist(world, () => user.get('/runs')))?.body.items.find((one) => one.client === client)
      if (!run || replacing || shim.name !== client || shim.isRelease) return
      isAsleep = true
      await sleepWithRun(world, { pid, token, user, runId: run.id })
      isAsleep = false
    },
    close: () => shim.close().finally(() => removeHome(home)),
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
