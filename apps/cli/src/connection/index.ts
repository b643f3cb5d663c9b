export {
  type Connection,
  clientFor,
  connect,
  findLogin,
  headersFor,
  NotConnectedError,
  originOf,
  parseRelayUrl,
} from './connect.ts'
export { beckonDirectory, type Environment, readEnvironment, readPositiveNumber } from './environment.ts'
export { isLoopback, keptRelay, openIfUnnoticed } from './local-relay.ts'
export { describeRun, findRepository, projectFolder } from './run-context.ts'
export { defaultLoginFile, type Login, parseHeaders, readLogin, removeLogin, writeLogin } from './stored-login.ts'
export { createTransport } from './transport.ts'
