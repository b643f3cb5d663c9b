import { obtainChromium } from '../../scripts/setup/programs.js'
import { buildRelease } from './build.ts'
import { releases } from './surface/snapshot.ts'

export default async function setup() {
  for (const commit of releases) buildRelease(commit)
  await obtainChromium()
}
