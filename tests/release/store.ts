// Stores the surface of a released commit: node scripts/run.js tests/release/store.ts COMMIT
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { runOrExit, say } from '../../scripts/setup/shell.js'
import { buildRelease } from './build.ts'
import { describeBuild } from './surface/describe.ts'
import { snapshotFile } from './surface/snapshot.ts'

const [revision] = process.argv.slice(2)
if (!revision) {
  say('name the released commit or its tag: node scripts/run.js tests/release/store.ts COMMIT')
  process.exit(2)
}
const hash = execFileSync('git', ['rev-parse', '--verify', `${revision}^{commit}`], { encoding: 'utf8' })
const commit = hash.slice(0, 7)
const file = snapshotFile(commit)
writeFileSync(file, JSON.stringify(await describeBuild(buildRelease(commit)), null, 2))
runOrExit('npx', ['biome', 'format', '--write', file])
say(`stored ${file}`)
