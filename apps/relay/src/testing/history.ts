import { placeholders, statement } from '../db/index.ts'
import { newId } from '../platform/ids.ts'

const insertInto = (name) => statement(({ orm, tables }) => orm.insert(tables[name]).values(placeholders(tables[name])))
const insertQuestion = insertInto('questions')
const insertRecipient = insertInto('recipients')

/** Stores answered questions directly, which is far quicker than asking them. Pairs of them share a millisecond. */
export async function seedHistory(db, { owner, count, recipient = undefined, projects = 20 }) {
  const start = Date.now() - count - 60_000
  for (let from = 0; from < count; from += 5_000) {
    await db.write(async (tx) => {
      const blank = Object.fromEntries(Object.keys(placeholders(tx.tables.questions)).map((name) => [name, null]))
      for (let step = from; step < Math.min(count, from + 5_000); step++) {
        const question = answeredQuestion(owner, step, start + step - (step % 2), `project-${step % projects}`)
        await tx.run(insertQuestion, { ...blank, ...question, routed: recipient !== undefined })
        if (recipient) await tx.run(insertRecipient, routedTo(recipient, question))
      }
    })
  }
}

function answeredQuestion(owner, step, createdAt, project) {
  const message = `May I go on with step ${step} of the migration? 迁移脚本已在测试环境通过。 ${'The tests pass. '.repeat(10)}`
  return {
    id: newId(createdAt),
    ownerId: owner.id,
    owner: owner.name,
    state: 'answered',
    kind: 'question',
    label: `${project}-${step.toString(36)}`,
    project,
    run: { id: 'seeded', project, branch: 'main', client: 'codex' },
    createdAt,
    expiresAt: createdAt + 60_000,
    closedAt: createdAt + 1,
    answerKind: 'reply',
    answeredById: owner.id,
    answeredBy: owner.name,
    answerChoices: [0],
    answerAttachments: [],
    answerText: '',
    bytes: Buffer.byteLength(message),
    repeatKey: `seeded-${step}`,
    multiple: false,
    attachments: [],
    warnings: [],
    options: [{ label: 'Yes' }, { label: 'No' }],
    message,
  }
}

function routedTo(recipient, { id, createdAt, project }) {
  const routing = {
    recipientId: recipient.id,
    open: false,
    reason: 'asked',
    by: null,
    byId: null,
    comment: null,
    returned: null,
  }
  return { ...routing, questionId: id, questionCreatedAt: createdAt, createdAt, project }
}
