export { type LoginOptions, login } from './login.ts'
export { logout } from './logout.ts'
