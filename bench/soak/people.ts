import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { CompactEncrypt } from 'jose'
import { persist, valueFor, type World } from './world.ts'

/** A shim alone goes by its client's name, and an agent with hooks by its project's. */
const agentOf = ({ client, project }): string | undefined => [client, project].find((name) => /^agent\d/.test(name))

async function valuesFor({ id, fields }, answer: string) {
  const values = (fields ?? []).map(async ({ publicKey }, index) => {
    const text = valueFor(answer, index)
    if (!publicKey) return { text }
    const header = { alg: 'ECDH-ES', enc: 'A256GCM', field: `${id}/${index}` }
    return { text: await new CompactEncrypt(Buffer.from(text)).setProtectedHeader(header).encrypt(publicKey) }
  })
  return values.length > 0 ? Promise.all(values) : undefined
}

/** A person who answers their inbox, and now and then sends a note. Teammates race for the same questions. */
export async function answerInbox(world: World, person): Promise<void> {
  const { ledger } = world
  const voted = new Set<string>()
  const told = new Set<string>()
  let untold = []
  const send = (path: string, body: object, key: string) =>
    persist(world, () => person.post(path, body, { headers: { 'idempotency-key': key } }))

  async function answer(question): Promise<void> {
    const { id, approvals, votes } = question
    // Voting again would hide the loss from the final audit.
    if (voted.has(id) && !votes?.some(({ by }) => by === person.name))
      ledger.complain(`lost vote: ${person.name} on ${id}`)
    const text = `answer-${randomUUID()}`
    const body = approvals ? { choices: [0] } : { text, values: await valuesFor(question, text) }
    const reply = await send(`/questions/${id}/answer`, body, text)
    if (!reply || reply.status === 409) return
    if (reply.status !== 200) ledger.complain(`lost question: ${id} was listed, and then got ${reply.status}`)
    else if (approvals) {
      voted.add(id)
      ledger.voteAcknowledged(id, person.name)
    } else ledger.answerAcknowledged(id, text)
  }

  /** One question in four is left until the person's phone has told of it. */
  function isNoticed(question): boolean {
    const { id, message } = question
    if (!person.phone || Number(message.split(' ').at(-1)) % 4 !== 1 || told.has(id)) return true
    if (!person.phone.wasToldOf(question)) return false
    told.add(id)
    ledger.check('told questions', false)
    return true
  }

  async function sendNote(): Promise<void> {
    const runs = (await person.get('/runs').catch(() => undefined))?.body.items ?? []
    const live = runs.filter((run) => run.live && agentOf(run))
    const run = live[Math.floor(world.random() * live.length)]
    const text = `note-${randomUUID()}`
    const reply = run && (await send(`/runs/${run.id}/notes`, { text }, text))
    if (reply?.status < 300) ledger.noteAcknowledged(text, { agent: agentOf(run), runId: run.id })
  }

  while (!world.over) {
    await sleep(world.random() * 600)
    const mayLeave = world.agentsDone
    const open = (await person.get('/questions?state=open').catch(() => undefined))?.body.items
    if (!open) continue
    if (mayLeave && open.length === 0) return
    untold = open.filter((question) => !isNoticed(question))
    // Some are left for later, so that their calls check in and resume.
    const chosen = open.filter((question) => !untold.includes(question) && (!world.asking || world.random() < 0.1))
    await Promise.all([...chosen.map(answer), world.asking && world.random() < 0.3 && sendNote()])
  }
  for (const { message } of untold) ledger.complain(`untold question: ${person.name} never heard of ${message}`)
}
