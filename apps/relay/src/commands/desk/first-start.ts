import { loadConfig } from '../../config/index.ts'
import { runRelay, type Serving } from '../../server/run.ts'
import { builtFiles } from '../context.ts'
import { describeFailure } from '../failure.ts'
import { confirmServing } from './access.ts'
import { type Desk, openDesk, readRecord } from './desk.ts'
import { untilSetUp } from './login.ts'
import { confirm, openInBrowser } from './person.ts'
import { localUrl } from './settings.ts'
import { carryOut, exitOnInterrupt, type Plan, planUp, showPlan, type UpFlags, up } from './up.ts'

/** `npm start` on a terminal: serves, opens the set-up link, and once there is a user offers to hand over to `up`. */
export async function serveAndOfferUp(flags: UpFlags): Promise<void> {
  const desk = openDesk()
  const loaded = await loadConfig(flags, desk)
  const kept = readRecord(desk)
  // After a `git pull`, this is how the kept relay is upgraded. Another port asks for a second relay beside it.
  if (kept && (!loaded.sources.has('port') || kept.url === localUrl(loaded.config))) return up(flags)

  await confirmServing(loaded.config)
  let agreed: Plan | undefined
  await runRelay(loaded, builtFiles(), async (serving) => {
    if (serving.setupPath) {
      await openInBrowser(desk, localUrl(serving.config) + serving.setupPath)
      await untilSetUp(serving.config)
    }
    agreed = kept ? undefined : await offerUp(desk, flags, serving)
    return agreed ? 'stop' : 'serve'
  })
  exitOnInterrupt()
  if (agreed) await carryOut(desk, agreed)
  process.exit(0)
}

async function offerUp(desk: Desk, flags: UpFlags, { config }: Serving): Promise<Plan | undefined> {
  console.log('')
  try {
    const plan = await planUp(desk, flags)
    showPlan(plan)
    if (await confirm('Go ahead?')) return plan
  } catch (error) {
    console.log(`\`beckon-relay up\` would keep it running, but: ${describeFailure(error)}`)
  }
  console.log(`Nothing was changed. The relay serves at ${localUrl(config)} until you press Ctrl+C.`)
  return undefined
}
