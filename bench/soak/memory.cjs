// Loaded into the relay, with `--expose-gc`. At SIGUSR2 it collects its garbage, and prints what it still uses.
process.on('SIGUSR2', () => {
  gc()
  console.log(`memory ${JSON.stringify(process.memoryUsage())}`)
})
