export type StoredQuestion = {
  id: string
  message: string
  answer: { text: string } | null
  approvals?: number | null
  votes?: { by: string }[]
}
export type StoredNote = { text: string; receivedAt: number | null }

export type Ledger = ReturnType<typeof createLedger>

type Sets = Map<string, Set<string>>

const add = (map: Sets, key: string, value: string): void => void map.set(key, (map.get(key) ?? new Set()).add(value))

/** What was promised, recorded outside the relay. Every message, and the text of every answer and note, is unique. */
export function createLedger() {
  /** The ids under which the relay acknowledged each message. */
  const questions: Sets = new Map()
  /** The texts that the relay acknowledged as each question's answer. */
  const answers: Sets = new Map()
  /** Who was told that their vote on each question counts. */
  const votes: Sets = new Map()
  /** The answer that each message's agent was given. */
  const deliveries = new Map<string, string | undefined>()
  const notes = new Map<string, { agent: string; runId: string }>()
  /** The agent that asked each message. */
  const askers = new Map<string, string>()
  /** Each agent that was given each note or answer, as often as it was. */
  const given = new Map<string, string[]>()
  const checked = {
    forms: 0,
    secrets: 0,
    pauses: 0,
    resumes: 0,
    stops: 0,
    'held brakes': 0,
    wakings: 0,
    launches: 0,
    'told questions': 0,
    'told reports': 0,
  }
  const complaints: string[] = []

  function* auditQuestions(stored: StoredQuestion[]): Generator<string> {
    const byId = new Map(stored.map((question) => [question.id, question]))
    const byMessage = new Map<string, StoredQuestion>()
    for (const question of stored) {
      if (byMessage.has(question.message)) yield `duplicated question: ${question.message}`
      byMessage.set(question.message, question)
    }
    for (const [message, ids] of questions) {
      if ([...ids].some((id) => byId.get(id)?.message !== message)) yield `lost question: ${message}`
    }
    for (const [id, texts] of answers) {
      if (texts.size > 1) yield `two answers acknowledged: ${[...texts].join(' and ')}`
      else if (!texts.has(byId.get(id)?.answer?.text)) yield `lost answer: ${[...texts]}`
    }
    for (const [message, text] of deliveries) {
      if (!text || byMessage.get(message)?.answer?.text !== text)
        yield `misdelivered answer: ${message} was given ${text}`
    }
  }

  function* auditVotes(stored: StoredQuestion[]): Generator<string> {
    for (const { id, message, approvals, answer, votes: cast = [] } of stored) {
      const voters = new Set(cast.map(({ by }) => by))
      if (voters.size < cast.length) yield `duplicated vote: ${message}`
      if (approvals && answer && voters.size < approvals) yield `closed on too few votes: ${message}`
      for (const name of votes.get(id) ?? []) if (!voters.has(name)) yield `lost vote: ${name} on ${message}`
    }
  }

  function* auditNotes(stored: StoredNote[]): Generator<string> {
    for (const [text, { agent }] of notes) {
      const rows = stored.filter((note) => note.text === text)
      const readers = given.get(text) ?? []
      if (rows.length !== 1) yield `${rows.length === 0 ? 'lost' : 'duplicated'} note: ${text}`
      else if (rows[0].receivedAt && readers.length === 0) yield `lost note: ${text} is shown as received`
      if (readers.some((name) => name !== agent)) yield `misdelivered note: ${agent}'s went to ${readers}`
    }
  }

  return {
    asked: (message: string, agent: string) => void askers.set(message, agent),
    questionAcknowledged: (message: string, id: string) => add(questions, message, id),
    answerAcknowledged: (id: string, text: string) => add(answers, id, text),
    voteAcknowledged: (id: string, name: string) => add(votes, id, name),
    noteAcknowledged: (text: string, to: { agent: string; runId: string }) => void notes.set(text, to),
    delivered: (message: string, text: string | undefined) => void deliveries.set(message, text),
    /** Records each note and answer in what an agent was shown. */
    shown(agent: string, output: string): void {
      for (const text of output.match(/(note|answer)-[0-9a-f-]{36}/g) ?? []) {
        if (given.has(text)) complaints.push(`repeated: ${text} went to ${given.get(text)}, and then to ${agent}`)
        given.set(text, [...(given.get(text) ?? []), agent])
      }
    },
    /** The acknowledged notes and answers that an agent has not been given. */
    owed(agent: string): string[] {
      const ids = [...askers].flatMap(([message, asker]) =>
        asker === agent ? [...(questions.get(message) ?? [])] : [],
      )
      return [
        ...[...notes].flatMap(([text, to]) => (to.agent === agent ? text : [])),
        ...ids.flatMap((id) => [...(answers.get(id) ?? [])]),
      ].filter((text) => !given.has(text))
    },
    /** Counts something that only the agent could check, and records its fault if it had one. */
    check(kind: keyof typeof checked, fault: string | false): void {
      checked[kind]++
      if (fault) complaints.push(fault)
    },
    complain: (text: string) => void complaints.push(text),
    hasComplaints: () => complaints.length > 0,
    runsWithNotes: () => new Set([...notes.values()].map(({ runId }) => runId)),
    acknowledged: () => questions.size + answers.size + notes.size + votes.size,
    totals: () => ({
      questions: questions.size,
      answers: answers.size,
      deliveries: deliveries.size,
      notes: notes.size,
      votes: [...votes.values()].reduce((sum, names) => sum + names.size, 0),
      ...checked,
    }),

    /** Each promise that what the relay now holds does not keep. */
    audit: (stored: { questions: StoredQuestion[]; notes: StoredNote[] }): string[] => [
      ...complaints,
      ...auditQuestions(stored.questions),
      ...auditVotes(stored.questions),
      ...auditNotes(stored.notes),
    ],
  }
}
