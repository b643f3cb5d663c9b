#!/usr/bin/env node
// Clients start the shim at every launch and a hook at every prompt, so those skip the parser and the other commands.
// So does the launcher, which stays in memory all day.
const [command, ...rest] = process.argv.slice(2)
const wantsHelp = rest.includes('--help') || rest.includes('-h')
const [client = '', ...flags] = rest

if (command === 'mcp' && !wantsHelp) {
  const { serveShim } = await import('./mcp/index.ts')
  await serveShim(rest)
  await sweepAnswers()
} else if (command === 'launcher' && client === 'serve' && !wantsHelp) {
  process.exit(await (await import('./launcher/serve.ts')).serveLauncher(import.meta.filename, flags))
} else if (command === 'launcher' && client === 'work') {
  process.exit(await (await import('./launcher/worker.ts')).serveWorker())
} else {
  // For a client that it knows, this ends the process.
  if (command === 'hook' && !wantsHelp) await (await import('./hook/index.ts')).serveHook(client, flags)
  await sweepAnswers()
  const { runCommandLine } = await import('./command-line.ts')
  process.exitCode = await runCommandLine(process.argv.slice(2), import.meta.filename)
}

async function sweepAnswers(): Promise<void> {
  const { sweepAnswerFiles } = await import('./files/answers.ts')
  const { readEnvironment } = await import('./connection/environment.ts')
  await sweepAnswerFiles(readEnvironment())
}

export {}
