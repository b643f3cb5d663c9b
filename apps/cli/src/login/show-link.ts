import { renderUnicodeCompact } from 'uqr'
import { isLoopback } from '../connection/index.ts'
import type { Terminal } from '../terminal/index.ts'

export function showLink(terminal: Terminal, link: string): void {
  // A phone that scanned a loopback address would look for the relay on itself.
  if (isLoopback(link)) {
    terminal.print(`A phone cannot reach this address, so there is no QR code. Open ${link}`)
    return
  }
  // The blocks are the code's light modules, so the colours are fixed whatever the terminal's theme.
  for (const line of renderUnicodeCompact(link, { border: 2 }).split('\n')) terminal.print(line, 'whiteOnBlack')
  terminal.print(`\nScan this, or open ${link}`)
}
