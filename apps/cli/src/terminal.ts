import { sep } from 'node:path'
import { createInterface } from 'node:readline'
import { decodeText } from '@beckon/contract/files'
import { limits } from '@beckon/contract/limits'
import type { Environment } from './connection/index.ts'
import { Interrupted, UsageError } from './exit-codes.ts'

const styles = { bold: '1', dim: '2', red: '31', green: '32', yellow: '33', whiteOnBlack: '97;40' }
type Style = keyof typeof styles

/** All output passes here and is made printable, since much of it was written by an agent, a person or a relay. */
export type Terminal = {
  /** A line of the result, on stdout. */
  print(text: string, style?: Style): void
  /** As `print`, but a pipe or a file gets every character, since one that was changed would spoil a secret. */
  printExactly(text: string): void
  /** A line about the work, on stderr. */
  remark(text: string): void
  /** Shows that the command is waiting, if someone is watching. Returns the function that takes it away. */
  showWaiting(describe: () => string): () => void
  /** No, if there is nobody to ask. */
  confirm(question: string): Promise<boolean>
  stdinIsKeyboard: boolean
  readStdin(): Promise<string>
}

/** What a command works with. */
export type Context = { environment: Environment; terminal: Terminal }

/** A function, since the first number that a process formats loads 7 MiB of locale data. */
const tooMuchInput = (): string =>
  `Stdin holds more than ${limits.questionBodyBytes / 2 ** 20} MiB, and the limit of a message is ${limits.message.toLocaleString('en')} characters. Nothing was sent. Shorten it, for example with "tail".`

const frames = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
const clearLine = '\r\x1b[K'

export function openTerminal({ variables }: Environment): Terminal {
  const { stdin, stdout, stderr } = process
  const capable = variables.TERM !== 'dumb'
  const coloured = stdout.isTTY && capable && !variables.NO_COLOR
  // A reader such as `head` may leave early, and the exit code must still tell the outcome.
  stdout.on('error', (error) => {
    if (error.code !== 'EPIPE') throw error
  })

  return {
    print(text, style) {
      const line = printable(text)
      stdout.write(style && coloured ? `\x1b[${styles[style]}m${line}\x1b[0m\n` : `${line}\n`)
    },
    printExactly: (text) => void stdout.write(`${stdout.isTTY ? printable(text) : text}\n`),
    remark: (text) => void stderr.write(`${stderr.isTTY && capable ? clearLine : ''}${printable(text)}\n`),
    showWaiting(describe) {
      if (!stderr.isTTY || !capable) return () => {}
      let frame = 0
      const draw = (): void => {
        const line = printable(`${frames[frame++ % frames.length]} ${describe()}`).replace(/\s/g, ' ')
        stderr.write(clearLine + line.slice(0, (stderr.columns || 80) - 1))
      }
      const timer = setInterval(draw, 120)
      draw()
      return () => {
        clearInterval(timer)
        stderr.write(clearLine)
      }
    },
    async confirm(question) {
      if (!stdin.isTTY) return false
      stderr.write(`${printable(question)} [y/N] `)
      const lines = createInterface({ input: stdin })
      const { value = '' } = await lines[Symbol.asyncIterator]().next()
      lines.close()
      return /^y(es)?$/i.test(value.trim())
    },
    get stdinIsKeyboard() {
      return Boolean(stdin.isTTY)
    },
    async readStdin() {
      const chunks: Buffer[] = []
      let length = 0
      for await (const chunk of stdin) {
        length += chunk.length
        if (length > limits.questionBodyBytes) throw new UsageError(tooMuchInput())
        chunks.push(chunk)
      }
      const bytes = Buffer.concat(chunks)
      // Windows PowerShell writes files as UTF-16. The decoder drops a byte order mark.
      const marked = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)]
      return marked ? new TextDecoder(marked).decode(bytes) : decodeText(bytes).replace(/^\uFEFF/, '')
    },
  }
}

/** What moves the cursor, begins an escape sequence or reorders a line. */
const controlCharacters = /(?![\n\t])[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu

function escapeControls(text: string): string {
  return text.replace(controlCharacters, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** Text that a terminal will show and not obey. */
function printable(text: string): string {
  return escapeControls(text.replaceAll('\r\n', '\n'))
}

/** JSON that is safe to show, and still parses to the very same text. */
export function printableJson(value: unknown): string {
  return escapeControls(JSON.stringify(value))
}

/** Aborts on Ctrl+C or a request to end, so that a command can withdraw its question. A second one ends the process. */
export function watchInterrupts(): AbortSignal {
  const interrupted = new AbortController()
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(name, () => interrupted.abort(new Interrupted('Interrupted.')))
  return interrupted.signal
}

export function shortPath({ home }: Environment, path: string): string {
  return path.startsWith(home + sep) ? `~${path.slice(home.length)}` : path
}
