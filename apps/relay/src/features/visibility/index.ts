export { ownerOnly, withheldFrom, withoutPrivateQuotes } from './attachments.ts'
export { activeUsersIn, audienceOf, lockTeams, recipientsFor, teamIdsOf, visibleStatement, visibleTo } from './store.ts'
