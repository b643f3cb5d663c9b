// The words of a notification. It passes through other people's servers and stays on a lock screen, so keys are masked.
import { formMessage, isPlain } from '@beckon/contract/content'
import { gateOf, isRestricted } from '@beckon/contract/votes'
import { invisible, oneLine, type PlainText, plainText } from '@beckon/markdown/plain-text'
import { mask } from '@beckon/mask'
import { countedVotes } from '../questions/index.ts'
import { type Notice, shorten } from './channels/destination.ts'
import type { Language } from './channels/failures.ts'
import { type Held, heldMessageLength } from './outbox-store.ts'
import { strings } from './strings.ts'
import { maxOptionsLength, maxSourceLength, type QuestionSubject, type Subject } from './subject.ts'
import { maxChatBodyLength } from './telegram/destination.ts'

type Wording = Pick<Notice, 'title' | 'body' | 'project' | 'answer' | 'outcome'>
/** `inChat` is for a chat that takes answers, whose messages have more room. */
export type Reader = { ownerId: string; language: Language; hideContent: boolean; inChat?: boolean }

type Word = (subject: Subject, reader: Reader) => Wording

type Read = (markdown: string) => PlainText
type Strings = (typeof strings)[Language]

const appName = 'Beckon'
const maxTitleBytes = 200
const maxProjectBytes = 80
const maxCommentBytes = 200
const maxFieldBytes = 200
const summaryLines = 5

/** What an expanded notification shows without cutting. Bytes stand in for width: a CJK character counts as three. */
const banner = { titleBytes: 50, bodyBytes: 200, lines: 5, buttonBytes: 24 }

const messagesKept = 200

/** A message is parsed once, however many channels are told of it. */
export function createWording(parse = plainText): Word {
  const parsed = new Map<string, PlainText>()

  function read(markdown: string): PlainText {
    // A copy, since a slice would keep the whole of a long message in memory.
    const source = Buffer.from(markdown.slice(0, maxSourceLength + 1)).toString()
    const plain = parsed.get(source) ?? parse(source, maxSourceLength)
    if (parsed.size >= messagesKept) parsed.clear()
    parsed.set(source, plain)
    return plain
  }
  return (subject, reader) => word(subject, reader, read)
}

export function word(subject: Subject, reader: Reader, read: Read): Wording {
  const { language, hideContent } = reader
  const t = strings[language]
  switch (subject.type) {
    case 'question':
    case 'reminder': {
      const wording = hideContent ? { title: appName, body: t.hiddenQuestion } : wordQuestion(subject, reader, t, read)
      const outcome = wordOutcome(subject, reader, t)
      if (outcome) return { ...wording, answer: undefined, outcome }
      return subject.type === 'reminder' ? { ...wording, title: t.reminder(wording.title) } : wording
    }
    case 'gate_ended': {
      const outcome = wordOutcome(subject, reader, t) ?? ''
      if (hideContent) return { title: appName, body: outcome }
      const { title, body, project } = wordQuestion(
        { ...subject, question: { ...subject.question, options: [] } },
        reader,
        t,
        read,
      )
      return { title, body: `${outcome}\n${body}`, project }
    }
    case 'update':
    case 'stall': {
      const hidden = subject.type === 'stall' ? t.hiddenStall : t.hiddenUpdate
      const outcome = subject.type === 'stall' && subject.update.inbox !== 'waiting' ? t.reportDone : undefined
      if (hideContent) return { title: appName, body: hidden, outcome }
      const { title, message, stall } = subject.update
      if (stall === 'offline') {
        const machine = oneLine(subject.run.context.host ?? appName)
        return { title: shorten(`${machine}: ${t.stall.offline}`, maxTitleBytes), body: t.offline, outcome }
      }
      const project = projectName(subject.run.context.project)
      const heading = stall ? t.stall[stall] : oneLine(title ?? t.update)
      // A lost run left no words, only its last step, which is not Markdown.
      const body = stall === 'lost' ? t.lost(oneLine(message)) : read(message).text || hidden
      return { title: shorten(`${project ?? appName}: ${heading}`, maxTitleBytes), body, project, outcome }
    }
    case 'receipt':
      return t.receipt[subject.fate]
    case 'gap':
    case 'summary': {
      if (subject.held.length === 0) return t.summaryDone
      const questions = subject.held.filter(({ questionId }) => questionId !== null)
      const lines = hideContent ? [] : questions.slice(0, summaryLines).map((held) => summaryLine(held, t, read))
      const stalled = new Set(subject.held.filter(({ purpose }) => purpose === 'stall').map(({ runId }) => runId))
      const updates = subject.held.filter(({ purpose }) => purpose === 'update')
      const title = t.summary(questions.length, stalled.size, updates.length)
      const body = lines.join('\n') || t.openApp
      return { title, body: subject.type === 'gap' ? `${body}\n\n${t.gap}` : body }
    }
    case 'drop_notice':
      return { title: t.droppedTitle, body: t.dropped(subject.labels.join(', ')) }
    case 'account': {
      if (hideContent) return { title: appName, body: t.hiddenAccount }
      const { event, ageMs } = subject
      const { title, body } = t.account[event.action]({ ...event, detail: oneLine(event.detail ?? '') })
      const hours = Math.floor(ageMs / 3_600_000)
      return { title, body: hours > 0 ? `${body}\n${t.hoursAgo(hours)}` : body }
    }
    case 'test':
      return { title: t.testTitle, body: t.test }
  }
}

function wordQuestion(
  { question, handOver }: QuestionSubject,
  { ownerId, inChat }: Reader,
  t: Strings,
  read: Read,
): Wording {
  const project = projectName(question.project)
  const source = `${project ?? appName}${question.ownerId === ownerId ? '' : ` (${question.owner})`}`
  if (question.kind === 'permission') {
    const { title, line } = question.masked ?? {}
    const heading = shorten(`${source}: ${oneLine(title ?? t.permission)}`, maxTitleBytes)
    return { title: heading, body: oneLine(line ?? '') || t.hiddenQuestion, project }
  }
  const heading = question.title ?? ''
  const title = heading ? `${source}: ${oneLine(heading)}` : source

  const { text, whole } = read(question.message)
  const fields = question.fields ?? []
  const lead = question.message === formMessage(fields) ? [] : [text || t.hiddenQuestion]
  const parts = fields.map(({ label }) => `• ${shorten(oneLine(label), maxFieldBytes)}`)
  const offered = question.options ?? []
  const labels = offered.map(({ label }) => oneLine(label))
  const options = offered.map(
    ({ description }, index) => `${index + 1}. ${labels[index]}${description ? ` (${oneLine(description)})` : ''}`,
  )
  const handed = handOver?.by
    ? [t.handedOver(handOver.by, shorten(oneLine(handOver.comment ?? ''), maxCommentBytes))]
    : []
  const body = [...handed, ...lead, ...parts, ...options].join('\n')
  const wording = { title: shorten(title, maxTitleBytes), body, project }

  const fits = inChat
    ? wording.title === title && body.length <= maxChatBodyLength
    : (!heading || Buffer.byteLength(title) <= banner.titleBytes) &&
      Buffer.byteLength(body) <= banner.bodyBytes &&
      body.split('\n').length <= banner.lines
  const written = [heading, question.message, ...offered.flatMap(({ label, description }) => [label, description])]
  const drops = (): boolean => written.join('').replaceAll('\r\n', '').search(invisible) >= 0
  const allShown = whole && fits && !drops() && question.options !== null && isPlain({ ...question, options: offered })
  if (!allShown || question.kind !== 'question' || isRestricted(question)) return wording
  const words = { reply: t.reply, failed: t.answerFailed }
  if (inChat) return { ...wording, answer: { buttons: labels, multiple: question.multiple, ...words } }
  const suitButtons =
    !question.multiple && labels.every((label) => label && Buffer.byteLength(label) <= banner.buttonBytes)
  return { ...wording, answer: { buttons: suitButtons ? labels : [], ...words } }
}

function wordOutcome({ question }: QuestionSubject, { hideContent }: Reader, t: Strings): string | undefined {
  const { state, answeredBy, answerKind, answerChoices, options, withdrawalCause, votes } = question
  const gate = gateOf(question)
  if (state === 'open' || gate === 'pending') return undefined
  const closed = withdrawalCause ? t.withdrawn[withdrawalCause] : t.closed[state]
  if (gate && hideContent) return t.gate[gate]
  if (gate === 'approved') {
    const approvers = question.approvals ? countedVotes({ votes }).map(({ by }) => by) : [answeredBy ?? '']
    return shorten(t.approvedBy(approvers), maxCommentBytes)
  }
  if (gate)
    return `${t.gate[gate]} · ${answeredBy ? t.refusedBy(answeredBy) : state === 'expired' ? t.gateExpired : closed}`
  if (hideContent || !answeredBy) return closed
  if (answerKind === 'decline') return t.declinedBy(answeredBy)
  const chosen = (answerChoices ?? []).flatMap((index) => options?.[index]?.label ?? [])
  return shorten(t.answeredBy(answeredBy, oneLine(chosen.join(', '))), maxCommentBytes)
}

function summaryLine({ project, title, message, kind, masked }: Held, t: Strings, read: Read): string {
  const text = oneLine(
    kind === 'permission'
      ? `${masked?.title ?? t.permission} ${masked?.line ?? ''}`
      : (title ?? read(message ?? '').text),
  )
  return shorten(`• ${[projectName(project), text].filter(Boolean).join(': ')}`, 120)
}

function projectName(project: string | null | undefined): string | undefined {
  return shorten(oneLine(project ?? ''), maxProjectBytes) || undefined
}

export type MaskedWord = (subject: Subject, reader: Reader) => Promise<Wording>

/** The texts are masked before the wording cuts them, and its body again, since Markdown may have split a key. */
export function createMaskedWording(): MaskedWord {
  const word = createWording()
  return async (subject, reader) => {
    let hidSomething = false
    async function hide(text: string): Promise<string> {
      const masked = await mask(text)
      hidSomething ||= masked !== text
      return masked
    }
    const wording = word(await maskSubject(subject, hide), reader)
    const body = await hide(wording.body)
    // Two options may now read the same, and nobody can agree to what they were not shown.
    return { ...wording, body, answer: hidSomething ? undefined : wording.answer }
  }
}

type Hide = (text: string) => Promise<string>

async function maskSubject(subject: Subject, hide: Hide): Promise<Subject> {
  if ('question' in subject) return maskQuestion(subject, hide)
  if ('update' in subject) {
    const { update, run } = subject
    const { project } = run.context
    const title = update.title && (await hide(update.title))
    return {
      ...subject,
      update: { ...update, title, message: await hideStart(update.message, maxSourceLength, hide) },
      run: { ...run, context: { ...run.context, project: project && (await hide(project)) } },
    }
  }
  if (!('held' in subject)) return subject
  const named = subject.held.filter(({ questionId }) => questionId !== null).slice(0, summaryLines)
  const held = subject.held.map((each) => (named.includes(each) ? maskHeld(each, hide) : each))
  return { ...subject, held: await Promise.all(held) }
}

async function maskQuestion(subject: QuestionSubject, hide: Hide): Promise<QuestionSubject> {
  const { question, handOver } = subject
  // An open page passes the whole row, so the limits of `findQuestionStart` are applied here too.
  const fits = (parts: unknown): boolean => JSON.stringify(parts).length <= maxOptionsLength
  const hideIn = <Part extends { label: string; description?: string }>(parts: Part[]): Promise<Part[]> =>
    Promise.all(
      parts.map(async (part) => ({
        ...part,
        label: await hide(part.label),
        description: part.description && (await hide(part.description)),
      })),
    )
  return {
    ...subject,
    handOver: handOver && { ...handOver, comment: handOver.comment && (await hide(handOver.comment)) },
    question: {
      ...question,
      project: question.project && (await hide(question.project)),
      title: question.title && (await hide(question.title)),
      message: await hideStart(question.message, maxSourceLength, hide),
      options: question.options && fits(question.options) ? await hideIn(question.options) : null,
      fields:
        question.fields && (await hideIn(fits(question.fields) ? question.fields : [{ kind: 'text', label: '…' }])),
    },
  }
}

async function maskHeld(held: Held, hide: Hide): Promise<Held> {
  return {
    ...held,
    project: held.project && (await hide(held.project)),
    title: held.title && (await hide(held.title)),
    message: held.message && (await hideStart(held.message, heldMessageLength, hide)),
  }
}

/**
 * For a text of which the database gave only the start. Its last word may be half a key, which no rule would match,
 * so that is left out. It keeps its length, by which the wording knows that there is more.
 */
async function hideStart(text: string, most: number, hide: Hide): Promise<string> {
  if (text.length <= most) return hide(text)
  return (await hide(text.slice(0, most).replace(/(?<![!-~])[!-~]{1,200}$/, ''))).padEnd(most + 1)
}
