export { activeUsersIn, audienceOf, lockTeams, recipientsFor, teamIdsOf, visibleStatement, visibleTo } from './store.ts'
