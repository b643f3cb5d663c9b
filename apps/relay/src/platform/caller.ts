import type { CallerKind } from '@beckon/contract'
import type { Context } from 'hono'

type Person = { userId: string; name: string }

export type UserCaller = Person & { kind: 'user'; admin: boolean; sessionId: string }
export type TokenCaller = Person & { kind: 'token'; tokenId: string; tokenLabel: string; teamId: string | null }
/** The holder of an answer link, which grants one user one question. */
export type LinkCaller = Person & { kind: 'link'; questionId: string }
/** Someone who replies in a paired chat. No route accepts one. */
export type ChatCaller = Person & { kind: 'chat' }

export type Caller = UserCaller | TokenCaller | LinkCaller

export type CallerOf<Kind extends CallerKind> = {
  anyone: undefined
  user: UserCaller
  admin: UserCaller
  token: TokenCaller
  link: LinkCaller
}[Kind]

/** Gives undefined if the request holds no credential of its sort, and throws if it holds a bad one. */
export type Authenticator = (context: Context) => Promise<Caller | undefined>
