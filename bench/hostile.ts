import { readFileSync, writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import { launchRelay } from '../tests/support/relay-process.ts'
import { commandCases, relayCases, smallHeap } from './hostile/cases.ts'
import { atMost, cpuMs, figure, printTable } from './support/figures.ts'

function peakMiB(pid: number): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024
}

/** In a thread of its own, or the time that it takes to send a large body would count as its wait. */
const bystander = `
  const { parentPort, workerData: { url, headers } } = require('node:worker_threads')
  let longest = 0
  parentPort.on('message', () => { parentPort.postMessage(longest); longest = 0 })
  ;(async () => {
    for (;;) {
      const start = performance.now()
      await fetch(url, { headers }).then((reply) => reply.text(), () => {})
      longest = Math.max(longest, performance.now() - start)
      await new Promise((resolve) => setTimeout(resolve, 20))
    }
  })()`

async function giveUp(): Promise<never> {
  await sleep(120_000, undefined, { ref: false })
  throw new Error('no end in 2 minutes')
}

/** Gives each case a relay of its own, with its quotas on. */
async function measure({ name, prepare, requests = 0, waitTarget = 0 }): Promise<(string | number)[][]> {
  const relay = await launchRelay({ env: smallHeap })
  const { pid } = relay.child
  const { agent } = await relay.addUser('bystander')
  const workerData = { url: `${relay.url}/api/v1/agent`, headers: agent.headers }
  const worker = new Worker(bystander, { eval: true, workerData, execArgv: [] })
  const longestWait = () => new Promise<number>((resolve) => worker.once('message', resolve).postMessage(null))
  let users = 0

  async function sample(scale: number, hostile: boolean) {
    const send = await prepare({ relay, user: await relay.addUser(`user${users++}`), scale, hostile })
    await longestWait()
    // Resets the peak.
    writeFileSync(`/proc/${pid}/clear_refs`, '5')
    const before = cpuMs(pid)
    const outcome = await Promise.race([send(), giveUp()])
    const cpu = cpuMs(pid) - before
    await sleep(50)
    return { outcome, cpu, peak: peakMiB(pid), wait: await longestWait() }
  }

  const rows = []
  try {
    // Loads and compiles what the case uses.
    await sample(0.1, false)
    for (const scale of [1, 10]) {
      const ordinary = (await sample(scale, false)).cpu * (requests * scale || 1)
      const { outcome, cpu, peak, wait } = await sample(scale, true)
      rows.push([
        name,
        `${scale} ×`,
        outcome,
        cpu,
        ordinary,
        cpu / ordinary,
        peak,
        wait,
        waitTarget ? atMost(wait, waitTarget) : '',
      ])
    }
  } catch (error) {
    const died = relay.output.includes('heap out of memory')
    rows.push([name, '', died ? 'THE RELAY DIED' : `failed: ${error.message}`])
    process.exitCode = 1
  } finally {
    await worker.terminate()
    await relay.remove()
  }
  return rows
}

/** `BENCH_CASE` chooses the cases whose names match it. */
export async function run(): Promise<void> {
  const chosen = ({ name }) => new RegExp(process.env.BENCH_CASE ?? '', 'i').test(name)
  const rows = []
  for (const each of relayCases.filter(chosen)) rows.push(...(await measure(each)))
  printTable(
    ['Input', 'Size', 'Outcome', 'CPU, ms', 'Ordinary, ms', 'Ratio', 'Peak MiB', "Bystander's wait, ms", 'Target'],
    rows,
  )

  const commands = []
  for (const { name, send } of commandCases.filter(chosen)) {
    for (const megabytes of [300, 3_000]) {
      let [cpu, peak] = [0, 0]
      const outcome = await send(megabytes, (pid: number) => {
        try {
          ;[cpu, peak] = [cpuMs(pid), peakMiB(pid) || peak]
        } catch {
          // It has exited, and the last reading stands.
        }
      })
      commands.push([name, `${figure(megabytes)} MB`, outcome, cpu, peak])
    }
  }
  console.log()
  printTable(['Input', 'Size', 'Outcome', 'CPU, ms', 'Peak MiB'], commands)
}
