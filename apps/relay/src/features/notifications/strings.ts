import type { Language } from '../channels/index.ts'

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`

const en = {
  hiddenQuestion: 'An agent has a question for you.',
  hiddenUpdate: 'An agent sent you an update.',
  hiddenStall: 'An agent has stopped, and waits for you.',
  stall: {
    turn_ended: 'Finished its turn',
    error: 'Stopped by an error',
    terminal: 'Waiting at the terminal',
    lost: 'Ended in mid-turn',
  },
  lost: (step: string): string => `Its client closed or lost its connection.${step && `\nLast step: ${step}`}`,
  permission: 'Permission',
  reminder: (title: string): string => `Still waiting: ${title}`,
  handedOver: (by: string, comment: string): string => `Handed over by ${by}${comment && `: ${comment}`}`,
  update: 'Update',
  summary: (questions: number, stalls: number, updates: number): string =>
    [
      questions && `${counted(questions, 'question')} waiting`,
      stalls && `${counted(stalls, 'agent')} stopped`,
      updates && counted(updates, 'update'),
    ]
      .filter(Boolean)
      .join(', '),
  openApp: 'Open Beckon to see them.',
  droppedTitle: 'A device stopped getting notifications',
  dropped: (labels: string): string =>
    `The push service ended the subscription of ${labels}. Open Beckon there to renew it.`,
  testTitle: 'Test from Beckon',
  test: 'This channel works. Questions from agents will arrive like this.',
  closed: { answered: 'Answered', withdrawn: 'Withdrawn by the agent', expired: 'Expired with no answer' },
  answeredBy: (name: string, chosen: string): string => `Answered by ${name}${chosen && `: ${chosen}`}`,
  declinedBy: (name: string): string => `Declined by ${name}`,
  reply: 'Reply',
  answerFailed: 'Your answer was not sent. Tap to open Beckon.',
}

export const strings: Record<Language, typeof en> = {
  en,
  'zh-CN': {
    hiddenQuestion: '智能体有一个问题要问你。',
    hiddenUpdate: '智能体发来一条动态。',
    hiddenStall: '有智能体已停下，正在等你。',
    stall: { turn_ended: '本轮已结束', error: '因出错而停止', terminal: '正在终端等待', lost: '中途退出' },
    lost: (step) => `客户端已关闭或连接中断。${step && `\n最后一步：${step}`}`,
    permission: '权限请求',
    reminder: (title) => `仍在等待：${title}`,
    handedOver: (by, comment) => `由 ${by} 转交${comment && `：${comment}`}`,
    update: '动态',
    summary: (questions, stalls, updates) =>
      [questions && `${questions} 个问题待回答`, stalls && `${stalls} 个智能体已停下`, updates && `${updates} 条动态`]
        .filter(Boolean)
        .join('，'),
    openApp: '打开 Beckon 查看。',
    droppedTitle: '有设备收不到通知了',
    dropped: (labels) => `推送服务已终止 ${labels} 的订阅。请在该设备上打开 Beckon 以续订。`,
    testTitle: 'Beckon 测试通知',
    test: '此通知渠道工作正常。智能体的问题会这样送达。',
    closed: { answered: '已回答', withdrawn: '智能体已撤回', expired: '已过期，无人回答' },
    answeredBy: (name, chosen) => `${name} 已回答${chosen && `：${chosen}`}`,
    declinedBy: (name) => `${name} 已拒绝回答`,
    reply: '回复',
    answerFailed: '你的回答未能发送。点按以打开 Beckon。',
  },
}
