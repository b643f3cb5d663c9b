import { createInterface } from 'node:readline'
import { desktopSession, openBrowser } from '@beckon/client/browser'
import type { Desk } from './desk.ts'

export function atTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY)
}

/** Enter alone decides nothing, since it may have been pressed long before. The end of the input is a no. */
export async function confirm(question: string): Promise<boolean> {
  const prompt = (): boolean => process.stdout.write(`${question} [y/n] `)
  prompt()
  const lines = createInterface({ input: process.stdin })
  let reply = ''
  for await (const line of lines) {
    reply = line.trim()
    if (reply) break
    prompt()
  }
  lines.close()
  return /^y(es)?$/i.test(reply)
}

/** Whoever has no desktop still has the link, which is always printed too. */
export function openInBrowser(desk: Desk, link: string): void {
  if (desktopSession(desk.variables)) openBrowser(desk, link)
}
