import { inspect } from 'node:util'
import { StorageError } from '../db/index.ts'
import { reasonOf } from '../platform/errors.ts'

/** Rows of text in aligned columns. */
export function formatTable(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0))
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(width(column))).join('  ')
  return rows.map((row) => line(row).trimEnd()).join('\n')
}

/** One line for a failure that has a cause outside the program, and the whole stack for a bug. */
export function describeFailure(error: unknown): string {
  if (error instanceof StorageError) {
    return error.reason === 'full'
      ? 'The disk is full, so nothing was stored. Make room and try again.'
      : `The database cannot be used: ${reasonOf(error.cause)}. Check it and try again.`
  }
  const bug = [TypeError, RangeError, ReferenceError, SyntaxError].some((kind) => error instanceof kind)
  return error instanceof Error && !bug ? error.message.replace(/\s*\n\s*/g, ' ') : inspect(error)
}
