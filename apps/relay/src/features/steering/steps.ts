// A run's steps: what its tools did, with the prompts and the agent's words between them. They are one bounded row.
import { limits, type NewStep, type Progress, type Step } from '@beckon/contract'
import { latestSteps, stepOf, withoutWords } from '@beckon/contract/steps'
import { eq, inArray } from 'drizzle-orm'
import type { Row, Tx } from '../../db/index.ts'
import { findSteps, isFresh, storeSteps, titleOf } from '../runs/index.ts'

export const stepsKeptMs = 24 * 3600 * 1000

/** `run` is as it was before the report. */
export async function recordSteps(
  tx: Tx,
  run: Row<'runs'>,
  report: Progress,
  { now, sendsWords }: { now: number; sendsWords: boolean },
): Promise<void> {
  const { stall, sentAt = now } = report
  if (!isFresh(run, report) || (report.steps.length === 0 && !stall?.message)) return
  const isTitle = ({ kind, text }: NewStep): boolean => kind === 'prompt' && text === report.task && !titleOf(run)
  const sent = report.steps.map((step) => stepOf(step, sentAt)).filter((step) => !isTitle(step))
  const lines = await findSteps(tx, run.id)
  for (const step of sendsWords ? sent : withoutWords(sent)) {
    // A stall is dated by its arrival, so after an outage the steps that followed it must not be dated before that.
    const earliest = Math.max(lines.at(-1)?.at ?? 0, (run.progress?.since ?? 0) + 1, now - stepsKeptMs)
    add(lines, { ...step, at: Math.min(now, Math.max(earliest, now - (sentAt - step.at))) })
  }
  // Some clients cannot say which words are the last of a turn, and those are in its report.
  const last = lines.at(-1)
  if (last?.kind === 'words' && stall?.message.includes(last.text.slice(0, limits.step).trim())) lines.pop()
  const most = { count: limits.keptSteps, characters: limits.keptStepCharacters, since: now - stepsKeptMs }
  await storeSteps(tx, { runId: run.id, updatedAt: now, lines: latestSteps(lines, most) })
}

function add(lines: Step[], { kind, precedes = 0, ...step }: NewStep): void {
  if (kind === 'failure') {
    const index = lines.findLastIndex(
      (one) => one.kind === 'gap' || (!one.kind && !one.failed && one.text === step.text),
    )
    const started = lines[index]
    if (started && !started.kind) lines[index] = { ...started, failed: true, output: step.output }
    else lines.push({ ...step, failed: true })
    return
  }
  const index = Math.max(lines.length - precedes, lines.findLastIndex((one) => one.kind) + 1)
  const { text, leftOut } = step
  lines.splice(index, 0, { kind, text, leftOut: kind === 'gap' ? leftOut : undefined, at: lines[index]?.at ?? step.at })
}

export const latestTools = (lines: Step[]): Step[] => lines.filter(({ kind }) => !kind).slice(-limits.listedSteps)

/** Erases the words and output that the user's runs have sent. One row is read at a time, since each may be large. */
export async function eraseWords(tx: Tx, userId: string): Promise<void> {
  const { runs, steps } = tx.tables
  const theirs = tx.orm.select({ id: runs.id }).from(runs).where(eq(runs.userId, userId))
  const rows = await tx.orm
    .select({ runId: steps.runId, updatedAt: steps.updatedAt })
    .from(steps)
    .where(inArray(steps.runId, theirs))
  for (const row of rows) await storeSteps(tx, { ...row, lines: withoutWords(await findSteps(tx, row.runId)) })
}
