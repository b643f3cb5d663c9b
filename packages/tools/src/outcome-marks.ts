/**
 * The words with which the result of each kind of answer begins, and which no other text of ours holds.
 * The Stop hook looks for them in a client's transcript, so they must survive JSON unchanged.
 */
export const outcomeMarks = {
  reply: 'ANSWERED through Beckon',
  finish: 'FINISHED through Beckon',
  decline: 'DECLINED through Beckon',
} as const

/** As `resume`, it fetches the run's notes and asks nothing. A hook names it where its own text would not count as the user's. */
export const notesHandle = 'notes'
