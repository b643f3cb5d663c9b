import type { Me, Settings } from '@beckon/contract'
import { batch, computed, type ReadonlySignal, signal } from '@preact/signals'
import { type Api, failedWith } from './api.ts'
import type { Storage } from './storage.ts'

export type Session = {
  /** Null when signed out, and undefined until that is known. Offline, it is the last user seen. */
  me: ReadonlySignal<Me | null | undefined>
  /** Grows when another user signs in on this page, so that screens start afresh. Null when signed out. */
  generation: ReadonlySignal<number | null>
  /** Null until loaded, and on an answer link. */
  settings: ReadonlySignal<Settings | null>
  /** The name of the user whose drafts this device holds, even if their sign-in has lapsed. */
  owner(): string | null
  /** Call with the reply of any route that signs in. */
  signedIn(me: Me): void
  /** Call when another tab has signed in or out, since all tabs share one cookie. */
  changedElsewhere(): void
  /** How often either has happened. */
  signInCount(): number
  /** Reads the user and their settings again. It never fails. */
  refresh(): Promise<void>
  saveSettings(change: Partial<Settings> & { expected?: Pick<Settings, 'quickReplies'> }): Promise<void>
  /** Ends the sign-in on the relay, then clears all private data from this device, drafts included. */
  signOut(): Promise<void>
  /** Adds work to do at sign-out, while the cookie is still good. */
  beforeSignOut(task: () => Promise<void>): void
  /** The relay no longer knows the cookie. Drafts stay, for the same user's next sign-in. */
  lost(): void
}

type SessionOptions = { api: Api; storage: Storage; onCleared(): void }

export function createSession({ api, storage, onCleared }: SessionOptions): Session {
  const { small } = storage
  const me = signal(api.byLink ? null : (small.get<Me>('me') ?? undefined))
  const settings = signal(api.byLink ? null : small.get<Settings>('settings'))
  const users = signal(0)
  const signOutTasks: (() => Promise<void>)[] = []
  /** Each read takes a ticket as it begins, and each change as it is made, so that an older read undoes nothing. */
  let tickets = 0
  let shownTicket = 0
  let signIns = 0

  function keep<Value>(key: string, target: { value: Value }, value: Value): void {
    if (JSON.stringify(value) === JSON.stringify(target.value)) return
    small.set(key, value)
    target.value = value
  }
  const owner = (): string | null => small.get<string>('owner')
  function clear(): Promise<void> {
    const cleared = storage.clearPrivate()
    onCleared()
    return cleared
  }
  function setUser(user: Me): void {
    // A deleted user's name can be taken again. The first release stored only the name.
    const anotherOwner = (owner() ?? user.name) !== user.name || (small.get('ownerId') ?? user.id) !== user.id
    // Another tab may have signed someone else in, and cleared the storage already.
    const anotherShown = (me.peek()?.id ?? user.id) !== user.id
    if (anotherOwner) void clear()
    else if (anotherShown) onCleared()
    small.set('owner', user.name)
    small.set('ownerId', user.id)
    batch(() => {
      if (anotherOwner || anotherShown) users.value++
      keep('me', me, user)
    })
  }
  function lost(): void {
    if (me.peek()) shownTicket = ++tickets
    keep('me', me, null)
    keep('settings', settings, null)
  }
  async function refresh(): Promise<void> {
    const ticket = ++tickets
    const [user, saved] = await Promise.allSettled([api.call('GET /me'), api.call('GET /settings')])
    if (ticket < shownTicket) return
    if (user.status === 'fulfilled' && saved.status === 'fulfilled') shownTicket = ticket
    if (user.status === 'fulfilled') setUser(user.value)
    else if (me.value === undefined) me.value = null
    if (saved.status === 'fulfilled') keep('settings', settings, saved.value)
  }

  return {
    me,
    generation: computed(() => (me.value === null ? null : users.value)),
    settings,
    owner,
    refresh,
    lost,
    signInCount: () => signIns,
    signedIn(user) {
      signIns++
      shownTicket = ++tickets
      setUser(user)
      void refresh()
    },
    changedElsewhere() {
      signIns++
      void refresh()
    },
    async saveSettings(change) {
      const before = { tickets, userId: me.peek()?.id }
      const saved = await api.call('PATCH /settings', { body: change })
      if (me.peek()?.id !== before.userId) return
      const overlapped = tickets !== before.tickets
      shownTicket = ++tickets
      keep('settings', settings, saved)
      // A read or another save that came meanwhile may have been newer than this reply.
      if (overlapped) void refresh()
    },
    beforeSignOut: (task) => void signOutTasks.push(task),
    async signOut() {
      await Promise.allSettled(signOutTasks.map((task) => task()))
      await api.call('DELETE /sessions/current').catch((error) => {
        if (!failedWith(error, 'unauthenticated')) throw error
      })
      lost()
      await clear()
    },
  }
}
