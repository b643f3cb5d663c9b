import { atMost, cpuMs, interleave, printTable } from './support/figures.ts'
import { indexed, startFilled } from './support/long-history.ts'

/** Most pieces of the word stand in no other question, while each piece of the number stands in thousands. */
const searches = { 'A rare word': 'reproduction', 'Two Chinese characters': '迁移', 'A rare number': '73402' }

async function start(count: number) {
  const filled = await startFilled(count)
  const { owner, relay } = filled
  const message = 'Is the reproduction enough? 是否迁移数据库？'
  await owner.post(`/questions/${(await owner.agent.post('/questions', { message })).body.id}/answer`, { text: 'Yes' })
  await indexed(relay)
  return filled
}

/** The relay's CPU time for a first page of history, or for all pages of a search. */
const costOf = (search?: string) => async (subject) => {
  const before = cpuMs(subject.relay.child.pid)
  let found = 0
  for (let cursor = ''; cursor !== null; ) {
    const { body } = await subject.owner.get(`/history?${new URLSearchParams({ cursor, ...(search && { search }) })}`)
    found += body.items.length
    cursor = search ? body.next : null
  }
  if (found === 0) throw new Error(`Nothing was found for ${search}.`)
  return cpuMs(subject.relay.child.pid) - before
}

export async function run(): Promise<void> {
  const relays = [await start(100_000), await start(1_000_000)]
  try {
    const [, page] = await interleave(relays, 40, costOf())
    const rows = []
    for (const [name, search] of Object.entries(searches)) {
      const [small, large] = await interleave(relays, 20, costOf(search))
      rows.push([name, small, large, large / small, atMost(large / small, 2), large / page, atMost(large / page, 5)])
    }
    printTable(
      ['Median CPU ms', '100,000 stored', '1,000,000 stored', 'Ratio', 'Target', '× a first page', 'Target'],
      rows,
    )
    console.log(`\nA first page of history at 1,000,000 takes ${page.toFixed(1)} ms.`)
  } finally {
    await Promise.all(relays.map(({ relay }) => relay.remove()))
  }
}
