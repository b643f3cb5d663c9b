import { defineStrings } from '../app/index.ts'

export const strings = defineStrings({
  en: {
    navigation: 'Main',
    inbox: 'Inbox',
    agents: 'Agents',
    history: 'History',
    settings: 'Settings',
    waiting: (count: number): string => `${count} waiting`,
    noPage: 'There is no such page',
    toInbox: 'Go to the inbox',
    offline: 'Offline. Answers wait until the relay is back.',
    crashed: 'Something went wrong on this screen',
    crashedHelp: 'Your drafts are saved.',
  },
  'zh-CN': {
    navigation: '主导航',
    inbox: '收件箱',
    agents: '智能体',
    history: '历史',
    settings: '设置',
    waiting: (count) => `${count} 个待回答`,
    noPage: '没有这个页面',
    toInbox: '前往收件箱',
    offline: '已离线。回答会先排队，连上中继后自动发送。',
    crashed: '此页面出错了',
    crashedHelp: '草稿已保存。',
  },
})
