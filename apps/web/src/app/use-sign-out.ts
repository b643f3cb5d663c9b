import { useApp, useStrings } from './app.ts'
import { isWorthKeeping } from './drafts/machine.ts'
import { defineStrings } from './strings.ts'

const strings = defineStrings({
  en: {
    signOut: {
      title: 'Sign out and erase unsent drafts?',
      body: 'Drafts and queued answers are kept only on this device, and signing out erases them.',
      action: 'Erase and sign out',
    },
    replace: (owner: string) => ({
      title: `Erase the unsent drafts of ${owner}?`,
      body: 'Drafts and queued answers are kept only on this device, and signing in as someone else erases them.',
      action: 'Erase and sign in',
    }),
  },
  'zh-CN': {
    signOut: {
      title: '退出登录并清除未发送的草稿？',
      body: '草稿和排队中的回答只保存在此设备上，退出登录会清除它们。',
      action: '清除并退出',
    },
    replace: (owner) => ({
      title: `清除 ${owner} 未发送的草稿？`,
      body: '草稿和排队中的回答只保存在此设备上，以其他用户登录会清除它们。',
      action: '清除并登录',
    }),
  },
})

/**
 * Gives a function that asks before something unsent would be erased, and tells whether to go on.
 * It takes the name of the user who is about to sign in, or nothing for a sign-out.
 */
export function useConfirmSignOut(): (nextUser?: string) => Promise<boolean> {
  const t = useStrings(strings)
  const { drafts, session, confirm } = useApp()
  return async (nextUser) => {
    if (![...drafts.phases.peek().keys()].some((key) => isWorthKeeping(drafts.get(key)))) return true
    if (nextUser === undefined) return confirm({ ...t.signOut, danger: true })
    const owner = session.owner()
    const same = owner?.toLowerCase() === nextUser.trim().toLowerCase()
    return owner === null || same || confirm({ ...t.replace(owner), danger: true })
  }
}
