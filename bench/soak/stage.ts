import { setTimeout as sleep } from 'node:timers/promises'
import { type Build, today } from '../../tests/release/build.ts'
import { asCookie, signIn } from '../../tests/support/api.ts'
import { startBalancer } from '../../tests/support/balancer.ts'
import { launchRelay, password } from '../../tests/support/relay-process.ts'
import { launchReplicas } from '../../tests/support/replicas.ts'
import { gateDeploys, startAgent } from './agents.ts'
import { startLauncher } from './launching.ts'
import { createLedger } from './ledger.ts'
import { answerInbox } from './people.ts'
import { addPhone } from './phone.ts'
import { startSteeredAgent } from './steering.ts'
import type { World } from './world.ts'

export type Stage = Awaited<ReturnType<typeof startStage>>

/** With `databaseUrl` there are two replicas. With `release`, the relay and the shims start as that build. */
type Options = {
  agents: number
  random(): number
  longestSleepMs?: number
  databaseUrl?: string
  release?: Build
  /** Of the relays. */
  env?: Record<string, string>
  /** Leaves out votes, controls, launches, sleeps, and waiting to be told. */
  onlyQuestions?: boolean
}

async function readAll(person, path: string) {
  const items = []
  for (let cursor = ''; cursor !== null; ) {
    const { status, body } = await person.get(`${path}?cursor=${cursor}`)
    if (status === 404) break
    items.push(...body.items)
    cursor = body.next
  }
  return items
}

/** Relays behind a faulty proxy, with agents asking and people answering until `finish` is called. */
export async function startStage(options: Options) {
  const { agents: agentCount, random, longestSleepMs = 0, databaseUrl, release, env, onlyQuestions } = options
  const relays = databaseUrl
    ? await launchReplicas(databaseUrl, { env })
    : [await launchRelay({ program: release?.relay, env })]
  const [relay] = relays
  process.once('exit', () => relays.map(({ child }) => child.kill('SIGKILL')))
  const ledger = createLedger()
  const faults = { network: 0, relays: 0, shims: 0, launchers: 0, database: 0, sleeps: 0 }
  let held: Promise<unknown> | undefined
  const proxy = await startBalancer(
    relays.map(({ port }) => port),
    {
      async fault() {
        await held
        if (world.calm || random() >= 0.1) return undefined
        faults.network++
        return ['drop-request', 'drop-reply', 'cut-reply', { delay: random() * 1_500 }][Math.floor(random() * 4)]
      },
      onReply({ method, url, status, content }) {
        if (status === 500) ledger.complain(`status 500: ${method} ${url}`)
        if (status >= 300 || method !== 'POST' || url.split('?')[0] !== '/api/v1/questions') return
        const { message, id } = JSON.parse(content.toString())
        ledger.questionAcknowledged(message, id)
      },
    },
  )
  const world: World = {
    url: proxy.url,
    ledger,
    random,
    faults,
    cutOff: proxy.cutOff,
    longestSleepMs,
    calm: false,
    asking: true,
    agentsDone: false,
    over: false,
  }
  const faultily = ({ name, phone, cookie }) => ({ name, phone, ...asCookie(proxy.url, cookie) })
  const tokenOf = async (person, team?: string) => (await person.post('/tokens', { team })).body.token

  const people = []
  // A team of two for each ten agents.
  const peopleCount = 2 * Math.ceil(agentCount / 10)
  for (let n = 0; n < peopleCount; n++) {
    const name = `person${n}`
    // `addUser` would migrate a release's database.
    if (release) await relay.command(['user', 'add', name, '--password-stdin'], password)
    people.push(release ? { name, ...(await signIn(relay.url, name, password)) } : await relay.addUser(name))
    if (!onlyQuestions) people[n].phone = await addPhone(ledger, people[n])
  }
  for (let n = 0; n < peopleCount; n += 2) {
    await relay.command(['team', 'add', `team${n}`, '--member', `person${n}`, '--member', `person${n + 1}`])
  }
  const agents = []
  for (let n = 0; n < agentCount; n++) {
    const owner = n % peopleCount
    const team = random() < 0.5 ? `team${owner - (owner % 2)}` : undefined
    agents.push(
      await startAgent(world, `agent${n}`, await tokenOf(people[owner], team), faultily(people[owner]), release?.cli),
    )
  }
  const steered = []
  const launchers = []
  const working = agents.map((agent) => agent.work())

  async function sleepInTurn(): Promise<void> {
    while (!world.calm) {
      await sleep(random() * 2_000)
      await agents[Math.floor(random() * agents.length)].sleep()
    }
  }

  /** Each team gets a script that asks for votes, an agent with hooks and a launcher. A release may know none of them. */
  async function addTodaysWork(): Promise<void> {
    for (let n = 0; n < peopleCount; n += 2) {
      const [person, teammate] = [people[n], people[n + 1]]
      for (const each of [person, teammate]) await each.patch('/settings', { remoteMode: true, awaySeconds: 0 })
      const agent = await startSteeredAgent(world, `agent${agentCount + n}`, await tokenOf(person), faultily(person))
      steered.push(agent)
      const launcher = startLauncher(world, await tokenOf(teammate), faultily(teammate))
      launchers.push(launcher)
      working.push(agent.work(), launcher.work(), gateDeploys(world, `team${n}`, await tokenOf(person)))
    }
    working.push(sleepInTurn())
  }
  if (!release && !onlyQuestions) await addTodaysWork()
  const answering = Promise.all(people.map((person) => answerInbox(world, faultily(person))))

  async function readStored() {
    const questions = new Map()
    const notes = []
    for (const person of people) {
      for (const question of await readAll(person, '/questions')) questions.set(question.id, question)
      for (const id of ledger.runsWithNotes())
        notes.push(...(await readAll(person, `/runs/${id}/thread`)).flatMap(({ note }) => note ?? []))
    }
    return { questions: [...questions.values()], notes }
  }

  async function auditAndClose(): Promise<string[]> {
    await Promise.all(launchers.map((launcher) => launcher.close()))
    for (const { phone } of people) phone?.close()
    const problems = ledger.audit(await readStored())
    await Promise.all([...agents, ...steered].map((agent) => agent.close()))
    proxy.close()
    await Promise.all(relays.map((each) => each.remove()))
    return problems
  }

  return {
    relays,
    agents,
    faults,
    totals: ledger.totals,
    hasComplaints: ledger.hasComplaints,
    calmDown(): void {
      world.calm = true
    },
    acknowledged: ledger.acknowledged,
    /** The proxy keeps new requests until this is done, where it would otherwise refuse them with a 502. */
    holdRequests(until: Promise<unknown>): void {
      held = until
    },
    /** Kills the release's relay and starts today's on its data. Gives the number of questions that were open. */
    async upgrade(): Promise<number> {
      const open = (await readStored()).questions.filter(({ state }) => state === 'open')
      await relay.kill('SIGKILL')
      relay.program = today.relay
      await relay.start()
      for (const agent of agents) agent.updateSoon()
      await addTodaysWork()
      return open.length
    },
    /** Gives the ledger's findings at once. An agent would wait in vain for what a faulty relay has lost. */
    async abandon(): Promise<string[]> {
      Object.assign(world, { calm: true, asking: false, over: true })
      await answering
      return auditAndClose()
    },
    /** Lets every open question be answered and delivered, and gives the ledger's findings. */
    async finish(): Promise<string[]> {
      world.calm = true
      world.asking = false
      // A killed shim's question has no agent to wait for it, and a killed relay's notification waits out its lease.
      const emptied = Promise.all(working).then(() => {
        world.agentsDone = true
        return answering
      })
      await Promise.race([emptied, sleep(90_000, undefined, { ref: false })])
      world.over = true
      await Promise.all([...working, answering])
      await Promise.all([...agents, ...steered].map((agent) => agent.collectOwed()))
      return auditAndClose()
    },
  }
}
