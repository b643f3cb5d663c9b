// One user's heavy work against a relay on loopback, for ten seconds.
import { setTimeout as sleep } from 'node:timers/promises'
import { asCookie } from '../../tests/support/api.ts'
import { png } from '../../tests/support/images.ts'

const [load, url, cookie] = process.argv.slice(2)
const user = asCookie(url, cookie)
const image = png({ bytes: 10 * 1024 * 1024 })

function requireSuccess<Reply extends { status: number }>(reply: Reply): Reply {
  if (reply.status >= 300) throw new Error(`The relay answered ${reply.status}.`)
  return reply
}

const loads = {
  nothing: () => sleep(1_000),
  // The index cannot narrow down two Latin letters, so this reads the whole history.
  async search() {
    for (let cursor = ''; cursor !== null; ) {
      cursor = requireSuccess(await user.get(`/history?search=zq&cursor=${cursor}`)).body.next
    }
  },
  async export() {
    const reply = requireSuccess(await fetch(`${url}/api/v1/history/export.json`, { headers: user.headers }))
    await reply.body.pipeTo(new WritableStream())
  },
  uploads: () => Promise.all(Array.from({ length: 20 }, () => user.post('/attachments', image).then(requireSuccess))),
}

console.log('started')
setTimeout(() => process.exit(0), 10_000)
for (;;) await loads[load]()
