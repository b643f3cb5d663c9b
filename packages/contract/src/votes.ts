// The app loads this, so it holds no schemas.

/** As a request, a stored row or a question has it. */
export type VoteRule = { approvals?: number | null; excludeOwner?: boolean | null }

/**
 * Whether the asker has said who may decide. Only those who were asked may then answer, and only when signed in, so
 * the question has no answer link, notification button, claim, hand-over or cover.
 */
export const isRestricted = ({ approvals, excludeOwner }: VoteRule): boolean => Boolean(approvals || excludeOwner)
