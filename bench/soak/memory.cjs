// Loaded into the relay, with `--expose-gc`. At SIGUSR2 it collects its garbage, and prints what it still uses.
const { getHeapCodeStatistics } = require('node:v8')
const Sqlite = require('better-sqlite3')

process.on('SIGUSR2', () => {
  gc()
  const code = getHeapCodeStatistics()
  const compiled = code.code_and_metadata_size + code.bytecode_and_metadata_size
  console.log(`memory ${JSON.stringify({ ...process.memoryUsage(), compiled })}`)
})

// SQLite's cache of 16 MB takes most of a run to fill, which looks like a leak. One of 1 MB is full from the start.
const { pragma } = Sqlite.prototype
Sqlite.prototype.pragma = function (...args) {
  pragma.call(this, 'cache_size = -1000')
  return pragma.apply(this, args)
}
