export { watchInterrupts } from './interrupts.ts'
export { printableJson } from './printable.ts'
export { type Context, openTerminal, type Terminal } from './terminal.ts'
