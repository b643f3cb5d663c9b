import type { Client } from '@beckon/client'
import type { Question } from '@beckon/contract'
import { answerLines, chosenLabels } from '@beckon/contract/content'
import { approvingOption } from '@beckon/contract/votes'
import { wasWithdrawn } from '@beckon/contract/withdrawal'
import { withQuotes } from '@beckon/tools/answer-parts'
import { saveAnswerFile } from '../files/answers.ts'
import { type Context, printableJson } from '../terminal.ts'
import { type Offer, passes } from './offer.ts'

type Outcome = 'replied' | 'unconfirmed' | 'declined' | 'finished' | 'expired' | 'withdrawn' | 'interrupted'

export function outcomeOf({ state, answer, gate }: Question, offer: Offer): Outcome {
  if (!answer) return state === 'withdrawn' ? 'withdrawn' : 'expired'
  if (answer.kind !== 'reply') return answer.kind === 'finish' ? 'finished' : 'declined'
  return (gate ? gate === 'approved' : passes(offer, answer.choices)) ? 'replied' : 'unconfirmed'
}

/** Only what a person replied goes to stdout, so that a script can take it as the answer. */
export async function printOutcome(
  context: Context,
  client: Client,
  { question: asked, offer, outcome, json }: { question: Question; offer: Offer; outcome: Outcome; json?: boolean },
): Promise<void> {
  const { terminal } = context
  const question = await withQuotes(client, asked, {})
  const answer = outcome === 'interrupted' ? null : question.answer
  const chosen = answer ? chosenLabels(question, answer) : []
  const { images, files } = answer ? await saveAttachments(context, client, question) : { images: [], files: [] }
  if (json) {
    terminal.print(printableJson({ outcome, chosen, images, files, ...question }))
    return
  }
  const { votes, gate, approvals } = question
  const names = votes.map(({ by }) => by).join(', ')
  const approving = approvingOption(question)
  const wanted = (approving === undefined ? offer.passing : [approving])
    .map((index) => offer.labels[index])
    .join(' or ')
  const remarks: Record<Outcome, string> = {
    replied: gate ? `Approved by ${names || answer?.by}.` : `${answer?.by} ${offer.bare ? 'chose Yes' : 'replied'}.`,
    unconfirmed: `${answer?.by} did not choose ${wanted}.`,
    declined: `${answer?.by} declined to answer.`,
    finished: `${answer?.by} chose Finish.`,
    expired: approvals ? 'Too few approved in time.' : 'Nobody answered in time.',
    withdrawn: `The question ${wasWithdrawn(question.withdrawalCause)}.`,
    interrupted: `Interrupted. The question is ${question.state}.`,
  }
  terminal.remark(`${gate === 'not_approved' ? 'Not approved. ' : ''}${remarks[outcome]}`)
  if (approvals && outcome !== 'replied')
    terminal.remark(`It had ${votes.length} of ${approvals} approvals${names && `: ${names}`}.`)
  for (const { by, text } of votes) if (text.trim()) terminal.remark(`${by}: ${text}`)
  const say = answer?.kind === 'reply' ? terminal.print : terminal.remark
  // A script that wanted words, and left out --text, must not take "Yes" for them.
  const printed = offer.bare ? { options: [] } : question
  for (const line of answer ? answerLines(printed, answer) : []) say(line)
  for (const path of images) terminal.remark(`Image: ${path}`)
  for (const path of files) terminal.remark(`File: ${path}`)
}

type Saved = { images: string[]; files: string[] }

async function saveAttachments({ environment, terminal }: Context, client: Client, question: Question): Promise<Saved> {
  const saved: Saved = { images: [], files: [] }
  for (const [index, { id, mediaType, name }] of (question.answer?.attachments ?? []).entries()) {
    const ending = name === undefined ? (mediaType === 'image/png' ? '.png' : '.jpg') : `-${name}`
    try {
      const bytes = await client.download(id, { retrySeconds: 15 })
      const path = await saveAnswerFile(environment, `${question.label}-${index + 1}${ending}`, bytes)
      saved[name === undefined ? 'images' : 'files'].push(path)
    } catch (error) {
      const which = `${name === undefined ? 'Image' : 'File'} ${index + 1}`
      terminal.remark(`${which} of the answer could not be saved, but is in the app. ${error}`)
    }
  }
  return saved
}
