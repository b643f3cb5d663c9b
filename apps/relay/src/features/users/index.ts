export { deleteCodes, findCode, hashShortCode, insertCode, newShortCode, spendCode } from './codes-store.ts'
export { requiresPasskey, spendConfirmation } from './confirmations.ts'
export { day, lifetimes } from './lifetimes.ts'
export { claimName, findName, nameKey } from './names-store.ts'
export {
  deletePasskeys,
  findPasskey,
  insertPasskey,
  listPasskeys,
  notePasskeyUse,
  type PasskeyRow,
  renamePasskey,
  viewPasskey,
} from './passkeys-store.ts'
export { pruneAccounts } from './prune-store.ts'
export {
  createUser,
  getUser,
  issueResetPath,
  readMe,
  refuseLastAdmin,
  resetPassword,
  signOutEverywhere,
  teamOfUser,
  turnAnsweringOff,
  viewSessions,
} from './service.ts'
export { deleteSessions, insertSession, sessionByHash, touchSession } from './sessions-store.ts'
export {
  activeAdminIds,
  deletedUsersId,
  deleteUserRow,
  findUser,
  findUserByIdentity,
  findUserByName,
  insertDeletedUsers,
  insertUser,
  listUsers,
  lockAdmins,
  teamsOfUser,
  type UserRow,
  updateActiveUser,
  updateUser,
} from './store.ts'
export {
  deleteToken,
  findToken,
  insertToken,
  listTokens,
  setAgentVersion,
  touchToken,
} from './tokens-store.ts'
