import type { Language } from '../channels/destination.ts'

const en = {
  paired: "Paired with Beckon. Your agents' questions will arrive here: tap an option, or reply to the message.",
  wrongCode: "This code has expired or was used. Get a new one in Beckon's settings, under Notifications.",
  tooManyChannels: 'You have as many channels as the relay allows. Remove one in Beckon, then send the code again.',
  sent: 'Your answer was sent.',
  closed: 'Not sent: this question has already closed.',
  lapsed: 'Not sent: this message no longer takes an answer. Open Beckon to see the question.',
  signedOut:
    'Not sent: answering here was turned off by a sign-out or a change of password. Answer in Beckon, where you can turn it on again.',
  answeringOff:
    "Not sent: answering here is off. Answer in Beckon, or turn it on in Beckon's settings, under Notifications.",
  turnedOff: 'Not sent: this message is from before answering was turned off. Open Beckon to see the question.',
  inApp: 'Not sent: this question can only be answered in Beckon.',
  noQuestion: "Not sent. To answer in words, use Reply on the question's latest message.",
  onlyText: 'Not sent: only text can be sent from here. Add images in Beckon.',
  empty: 'Tick at least one option first.',
  failed: 'The relay could not handle this. Open Beckon to see the question.',
}

/** Something that the bot says in return. */
export type Remark = keyof typeof en

export const strings: Record<Language, typeof en> = {
  en,
  'zh-CN': {
    paired: '已与 Beckon 配对。智能体的问题会发到这里：点按选项，或回复那条消息即可作答。',
    wrongCode: '此配对码已过期或已被使用。请在 Beckon 设置的“通知”中重新获取。',
    tooManyChannels: '你的通知渠道已达上限。请先在 Beckon 中移除一个，再重新发送配对码。',
    sent: '回答已发送。',
    closed: '未发送：这个问题已经结束。',
    lapsed: '未发送：这条消息已不能用于回答。请打开 Beckon 查看问题。',
    signedOut: '未发送：因退出登录或密码变更，这里的回答功能已关闭。请在 Beckon 中回答，也可以在那里重新开启。',
    answeringOff: '未发送：这里的回答功能已关闭。请在 Beckon 中回答，或在 Beckon 设置的“通知”中开启。',
    turnedOff: '未发送：这条消息是在回答功能关闭之前发出的。请打开 Beckon 查看问题。',
    inApp: '未发送：这个问题只能在 Beckon 中回答。',
    noQuestion: '未发送。要用文字作答，请对该问题最新的那条消息使用“回复”。',
    onlyText: '未发送：这里只能发送文字。图片请在 Beckon 中添加。',
    empty: '请先勾选至少一个选项。',
    failed: '中继无法处理这条消息。请打开 Beckon 查看问题。',
  },
}
