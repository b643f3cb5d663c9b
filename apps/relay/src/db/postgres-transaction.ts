/**
 * The time limit makes every lock a lease. A replica that loses power or its network closes no connection, so the
 * server would keep its locks for hours, and with them stop retention and that user's questions on all the others.
 */
const lease = "idle_in_transaction_session_timeout = '10s'"

export const leaseSession = `set ${lease}`

/** For a connection that may go through PgBouncer, which passes on no setting of a session. */
export const beginLeased = `begin; set local ${lease}`
