import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { termsOf } from '../../apps/relay/src/features/history/terms.ts'
import { launchRelay } from '../../tests/support/relay-process.ts'
import { question } from '../peers/index.ts'

const fileOf = (relay): string => join(relay.env.BECKON_DATA_DIR, 'beckon.db')

/** Resolves once the relay has indexed all that it has stored. */
export async function indexed(relay): Promise<void> {
  const db = new Sqlite(fileOf(relay), { readonly: true })
  while (db.prepare('select 1 from search_queue').get()) await sleep(100)
  db.close()
}

/** Copies the one answered question and its entry in the index, a millisecond apart, until there are `count`. */
function multiply(file: string, count: number): void {
  const db = new Sqlite(file)
  const createdAt = 'created_at - n'
  const varied = {
    id: `printf('%012x', ${createdAt}) || lower(hex(randomblob(12)))`,
    created_at: createdAt,
    project: "'project-' || (n % 20)",
    message: "message || ' ' || n",
  }
  const columns = db.pragma('table_info(questions)').map((column) => varied[column.name] ?? `"${column.name}"`)
  db.function('terms_of', (text, ownerId) => termsOf({ forAll: [text], forOwner: [] }, ownerId, false).join(' '))
  db.pragma('synchronous = OFF')
  db.exec(`with recursive series(n) as (select ${count - 1} union all select n - 1 from series where n > 1)
    insert into questions select ${columns.join()} from series, (select * from questions limit 1)`)
  db.exec(`insert into search_entries (id, size, terms)
    select id, size, terms || ' ' || terms_of(project || substr(message, ${JSON.parse(question).message.length + 1}), owner_id)
    from (select size, terms from search_entries limit 1), questions where project is not null;
    delete from search_queue`)
  db.close()
}

/** A relay where one user has `count` answered questions and 20 open ones. */
export async function startFilled(count: number) {
  const relay = await launchRelay({ env: { BECKON_QUOTAS: 'off' } })
  const [owner, other] = [await relay.addUser('owner'), await relay.addUser('other')]
  const { id } = (await owner.agent.post('/questions', JSON.parse(question))).body
  await owner.post(`/questions/${id}/answer`, { choices: [0], text: 'And keep the sort order.' })
  await indexed(relay)
  await relay.kill('SIGTERM')
  multiply(fileOf(relay), count)
  await relay.start()
  for (let open = 0; open < 20; open++) await owner.agent.post('/questions', JSON.parse(question))
  return { relay, owner, other }
}
