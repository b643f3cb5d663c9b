// The first process of a namespace that has only loopback. It opens the test's ports there, then runs the client.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { pipeline } from 'node:stream'

const { ip, doors, command } = JSON.parse(process.argv[2])
execFileSync(ip, ['link', 'set', 'lo', 'up'])
for (const { port, socket } of doors) {
  const server = createServer((inside) => pipeline(inside, connect(socket), inside, () => {}))
  await once(server.listen(port, '127.0.0.1'), 'listening')
}
const [status] = await once(spawn(command[0], command.slice(1), { stdio: 'inherit' }), 'exit')
// A machine outlives a killed client, so what that leaves behind gets a moment to tell the relay.
setTimeout(() => process.exit(status ?? 1), status === 0 ? 0 : 1500)
