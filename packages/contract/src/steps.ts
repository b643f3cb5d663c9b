// How a list of steps stays within its limits, on the machine and on the relay alike. It loads no zod, since hooks use it.
import type { NewStep, Step } from './steering.ts'

type AnyStep = Step | NewStep

type Gap = { kind: 'gap'; text: string; at: number; leftOut: NonNullable<Step['leftOut']> }

/** A tool's line may come as bare text. It then counts as made at `at`. */
export const stepOf = (step: NewStep | string, at: number): NewStep =>
  typeof step === 'string' ? { text: step, at } : step

/** One gap that stands for these steps, with whatever the gaps among them stood for. */
function gapFor(dropped: AnyStep[]): Gap {
  const leftOut = { steps: 0, failed: 0, messages: 0 }
  for (const step of dropped) {
    leftOut.steps += step.leftOut?.steps ?? Number(!step.kind)
    leftOut.failed += step.leftOut?.failed ?? Number(step.kind === 'failure' || 'failed' in step)
    leftOut.messages += step.leftOut?.messages ?? Number(step.kind === 'words' || step.kind === 'prompt')
  }
  return { kind: 'gap', text: '', at: dropped.at(-1)?.at ?? 0, leftOut }
}

/** The latest steps that fit, after a gap for the rest. */
export function latestSteps<One extends AnyStep>(
  steps: One[],
  most: { count: number; characters: number; since?: number },
): (One | Gap)[] {
  let [count, characters] = [1, 0]
  const last = steps.findLastIndex(({ text, output = '', at }) => {
    characters += text.length + output.length
    return ++count > most.count || characters > most.characters || at < (most.since ?? -Infinity)
  })
  return last < 0 ? steps : [gapFor(steps.slice(0, last + 1)), ...steps.slice(last + 1)]
}

/** What is left for a user who does not send words and output. */
export const withoutWords = <One extends AnyStep>(steps: One[]): One[] =>
  steps.filter(({ kind }) => kind !== 'words').map((step) => ({ ...step, output: undefined }))
