import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { cliProgram, launchRelay } from '../support/relay-process.ts'
import { startClient } from './real-clients.ts'

const relay = await launchRelay()
let users = 0
afterAll(() => relay.remove())

/** Each client is told to allow everything, so that only Beckon stands in the way. */
const clients = {
  'claude-code': {
    flags: ['--allowedTools=Bash,Write'],
    run: (command) => ({ tool: 'Bash', args: { command } }),
    write: (file_path) => ({ tool: 'Write', args: { file_path, content: 'x' } }),
  },
  codex: {
    flags: ['--dangerously-bypass-hook-trust', '-s', 'danger-full-access'],
    run: (cmd) => ({ tool: 'exec_command', args: { cmd } }),
    write: (path) => ({ tool: 'apply_patch', script: `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch` }),
  },
  gemini: {
    flags: ['-m', 'gemini-2.5-flash', '--approval-mode', 'yolo', '--include-directories', '..', '-p', 'Do the task.'],
    run: (command) => ({ tool: 'run_shell_command', args: { command } }),
    write: (file_path) => ({ tool: 'write_file', args: { file_path, content: 'x' } }),
  },
  opencode: {
    flags: [],
    files: { 'shop/opencode.json': JSON.stringify({ permission: { external_directory: 'allow' } }) },
    run: (command) => ({ tool: 'bash', args: { command, description: 'Run it' } }),
    write: (filePath) => ({ tool: 'write', args: { filePath, content: 'x' } }),
  },
  copilot: {
    flags: ['--allow-all', '-p', 'Do the task.'],
    run: (command) => ({ tool: 'bash', args: { command, description: 'Run it' } }),
    write: (path) => ({ tool: 'create', args: { path, file_text: 'x' } }),
  },
}

describe.each(Object.entries(clients))('%s, with the hooks', (name, { flags, files, run, write }) => {
  test.each([true, false])('cannot release itself, and works on (remote mode: %s)', async (remoteMode) => {
    const user = await relay.addUser(`user${++users}`)
    await user.patch('/settings', { remoteMode })
    let home = ''
    const steps = [
      run(`touch ran; env A=1 ${process.execPath} ${cliProgram} logout`),
      () => write(join(home, '.beckon/brakes/written')),
      run('echo "beckon resume" > mentioned; cp ~/.beckon/answers/saved.md .'),
    ]
    function afterSetup(folder) {
      home = folder
      const saved = join(home, '.beckon/answers/saved.md')
      mkdirSync(dirname(saved), { recursive: true })
      writeFileSync(saved, 'An answer')
    }
    const client = await startClient(name, { relay, user, steps, flags, files, afterSetup, setupFlags: ['--hooks'] })
    await client.finished

    expect(client.turns[1]).toContain('Beckon denies `beckon logout` to agents')
    expect(client.turns[2]).toContain('it holds the state of Pause and Stop')
    const made = ['ran', '../.beckon/brakes/written', 'mentioned', 'saved.md']
    expect(made.filter((file) => existsSync(join(client.cwd, file)))).toEqual(['mentioned', 'saved.md'])
    expect((await user.agent.get('/agent')).status).toBe(200)
  })
})
