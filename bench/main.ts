import { cpus } from 'node:os'

const benchmarks = {
  cycles: 'Throughput and wake-up',
  idle: 'The idle relay',
  memory: 'Memory',
  shim: 'The shim',
  steering: 'Steering',
  history: 'A million stored questions',
  search: 'Search',
  hostile: 'One caller at the limits',
  push: 'Notifications',
  app: 'The app',
  files: 'Files and diffs',
  changes: "A run's changes",
  launcher: 'The launcher',
  replicas: 'PostgreSQL and replicas',
  cost: 'What the database does for a question',
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks)
const unknown = names.find((name) => !(name in benchmarks))
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(benchmarks).join(', ')}.`)
  process.exit(2)
}

console.log(`Node ${process.versions.node} on ${cpus().length} cores of ${cpus()[0].model}`)
for (const name of names) {
  console.log(`\n## ${benchmarks[name]}\n`)
  await (await import(`./${name}.ts`)).run()
}
