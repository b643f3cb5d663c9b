import { existsSync, rmSync } from 'node:fs'
import { lockDesk, runningPid, stopRelay } from './background.ts'
import { openDesk, readRecord } from './desk.ts'
import { serviceManagerOf } from './service-managers.ts'
import { usualFile } from './settings.ts'

export async function down(): Promise<void> {
  const desk = openDesk()
  const manager = serviceManagerOf(desk)
  const service = manager && existsSync(manager.file) ? manager : undefined
  if (!service && !existsSync(desk.paths.record) && runningPid(desk) === undefined) {
    return console.log('No relay is kept running here, so nothing was changed.')
  }
  const held = lockDesk(desk)
  const file = readRecord(desk)?.config
  // First, or a waiting shim would start it again.
  rmSync(desk.paths.record, { force: true })
  await stopRelay(desk)
  service?.disable()
  if (service) rmSync(service.file)
  held.release()
  console.log("The relay is stopped, and will not start by itself. Its data and your clients' entries stay.")
  const named = file && file !== usualFile(desk) ? ` --config "${file}"` : ''
  console.log(`\`beckon-relay up${named}\` brings it back, and \`beckon setup --remove\` takes the entries out.`)
}
