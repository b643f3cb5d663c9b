import type { AgentPresence } from '@beckon/contract'
import { defineStrings, type Language } from '../../app/strings.ts'
import { spanText } from '../../app/time-text.ts'

/** Those of a question's words that decide where its text and options stand. */
export const firstWords = defineStrings({
  en: {
    task: (task: string): string => `Task: ${task}`,
    asked: 'Asked ',
    checksIn: (time: string): string => `Agent checks in after ${time}`,
    checkingIn: 'Agent is checking in',
    waiting: 'Agent waiting',
    notWaiting: 'Agent not waiting',
    chooseOne: 'Choose one',
    chooseAny: 'Choose any',
    recommended: 'Recommended',
    write: 'Write an answer…',
    writeMore: 'Add a comment or your own answer…',
    send: 'Send',
    finish: 'Finish',
    dismiss: 'Dismiss',
  },
  'zh-CN': {
    task: (task) => `任务：${task}`,
    asked: '提问：',
    checksIn: (time) => `智能体将在 ${time}后回访`,
    checkingIn: '智能体正在回访',
    waiting: '智能体正在等待',
    notWaiting: '智能体未在等待',
    chooseOne: '单选',
    chooseAny: '可多选',
    recommended: '推荐',
    write: '输入回答…',
    writeMore: '补充说明，或直接输入回答…',
    send: '发送',
    finish: '结束',
    dismiss: '忽略',
  },
})

export const notLoadedWords = defineStrings({
  en: { text: 'The app could not be loaded. Check your connection, then reload.', reload: 'Reload' },
  'zh-CN': { text: '无法加载应用。请检查网络后刷新。', reload: '刷新' },
})

/** It asks the time only for a countdown, since a component that reads the clock is drawn again every second. */
export function presenceText({ state, checkInAt }: AgentPresence, now: () => number, language: Language): string {
  const t = firstWords[language]
  if (state === 'gone') return t.notWaiting
  if (checkInAt === null) return state === 'waiting' ? t.waiting : t.checkingIn
  const left = checkInAt - now()
  return left > 0 ? t.checksIn(spanText(left, language)) : t.checkingIn
}
