import type { Client } from '@beckon/client'
import type { Question } from '@beckon/contract'
import { answerLines, approves, chosenLabels } from '@beckon/contract/content'
import { saveAnswerFile } from '../images/index.ts'
import { type Context, printableJson } from '../terminal/index.ts'

export type Outcome = 'replied' | 'unconfirmed' | 'declined' | 'finished' | 'expired' | 'withdrawn' | 'interrupted'

export const confirmOptions = ['Yes', 'No']

export function outcomeOf({ state, answer }: Question, confirm: boolean): Outcome {
  if (!answer) return state === 'withdrawn' ? 'withdrawn' : 'expired'
  if (answer.kind !== 'reply') return answer.kind === 'finish' ? 'finished' : 'declined'
  return confirm && !approves(answer) ? 'unconfirmed' : 'replied'
}

/** Only what a person replied goes to stdout, so that a script can take it as the answer. */
export async function printOutcome(
  context: Context,
  client: Client,
  { question, outcome, json }: { question: Question; outcome: Outcome; json?: boolean },
): Promise<void> {
  const { terminal } = context
  const answer = outcome === 'interrupted' ? null : question.answer
  const chosen = answer ? chosenLabels(question, answer) : []
  const images = answer ? await saveImages(context, client, question) : []
  if (json) {
    terminal.print(printableJson({ outcome, chosen, images, ...question }))
    return
  }
  const remarks: Record<Outcome, string> = {
    replied: `${answer?.by} replied.`,
    unconfirmed: `${answer?.by} did not choose Yes.`,
    declined: `${answer?.by} declined to answer.`,
    finished: `${answer?.by} chose Finish.`,
    expired: 'Nobody answered in time.',
    withdrawn: 'The question was withdrawn.',
    interrupted: `Interrupted. The question is ${question.state}.`,
  }
  terminal.remark(remarks[outcome])
  const say = answer?.kind === 'reply' ? terminal.print : terminal.remark
  for (const line of answer ? answerLines(question, answer) : []) say(line)
  for (const path of images) terminal.remark(`Image: ${path}`)
}

async function saveImages({ environment, terminal }: Context, client: Client, question: Question): Promise<string[]> {
  const paths: string[] = []
  for (const [index, { id, mediaType }] of (question.answer?.attachments ?? []).entries()) {
    const name = `${question.label}-${index + 1}.${mediaType === 'image/png' ? 'png' : 'jpg'}`
    try {
      paths.push(await saveAnswerFile(environment, name, await client.download(id, { retrySeconds: 15 })))
    } catch (error) {
      terminal.remark(`Image ${index + 1} of the answer could not be saved, but is in the app. ${error}`)
    }
  }
  return paths
}
