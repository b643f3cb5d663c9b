import type { WithdrawalCause } from '@beckon/contract'
import type { AccountEvent, ToldAction } from '../../common/audit.ts'
import type { Language } from './channels/failures.ts'
import type { NoteFate } from './subject.ts'

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`

type AccountStrings = Record<ToldAction, (event: AccountEvent & { detail: string }) => { title: string; body: string }>

/** A sign-in's detail is the browser and then, in brackets and in English, how it signed in. */
const browserIn = (detail: string): string => /^(.*) \(/.exec(detail)?.[1] ?? ''

const accountEn: AccountStrings = {
  'oidc.refused': ({ detail }) => ({
    title: 'Sign on to Beckon again',
    body: `${detail} no longer confirms your account. Your browsers, agents and notifications have stopped until you sign on with it again.`,
  }),
  'oidc.lapsed': ({ detail }) => ({
    title: 'Sign on to Beckon again within a day',
    body: `Your sign-on ran out while ${detail} could not be reached. Renew it under Settings, Account, or your browsers and agents will stop.`,
  }),
  'relay.restored': () => ({
    title: 'Beckon was restored from a backup',
    body: "A command on the relay's computer replaced its data. Votes on open questions must be cast again, and newer tokens and sign-ins are gone.",
  }),
  'relay.changed': ({ detail }) => ({
    title: "Beckon's relay was changed",
    body: `A command on the relay's computer changed ${detail}. If that was not you, check its config.jsonc.`,
  }),
  'session.created': ({ detail, address }) => ({
    title: 'New sign-in to Beckon',
    body: `${browserIn(detail) || 'A program'} signed in as you${address ? `, from ${address}` : ''}. If that was not you, sign it out and change your password.`,
  }),
  'session.offered': () => ({
    title: 'A sign-in link was made',
    body: "A command on the relay's computer made a link that signs a browser in as you. If that was not you, change your password.",
  }),
  'password.reset': ({ actor, detail }) => ({
    title: 'Your Beckon password was reset',
    body: `${actor ?? "A command on the relay's computer"} reset it, and every browser was signed out. Whoever did this can enter your account.${detail && ' Single sign-on was unlinked: sign in with the new password, and link it again.'}`,
  }),
  'user.created': ({ user, detail }) => ({
    title: 'A user was added to Beckon',
    body: `A command on the relay's computer added ${user}${detail && ' as an admin'}. If that was not you, disable them.`,
  }),
  'token.logged_out': ({ detail }) => ({
    title: 'A machine logged out of Beckon',
    body: `The token "${detail}" revoked itself, so its agents can no longer ask you or be steered. Those that are paused stay paused.`,
  }),
  'token.resumed': ({ detail }) => ({
    title: 'A pause was lifted at a terminal',
    body: `"beckon resume" was run on the machine with the token "${detail}". If that was not you, pause the agent again.`,
  }),
  'launch.allowed': ({ detail }) => ({
    title: 'A folder was allowed for new tasks',
    body: `The app can now start agents in ${detail}. If that was not you, run "beckon launcher remove" on that machine.`,
  }),
  'launch.failed': ({ detail }) => ({
    title: 'An agent did not start',
    body: `Your task${detail && ` for ${detail}`} did not start, and will not start later. Beckon has kept its text, and says why.`,
  }),
  'token.remote_off': ({ detail }) => ({
    title: 'Remote mode was turned off',
    body: `The token "${detail}" turned it off, so you will not be told when an agent stops or waits at its terminal.`,
  }),
}

const accountZh: AccountStrings = {
  'oidc.refused': ({ detail }) => ({
    title: '请重新通过单点登录进入 Beckon',
    body: `${detail} 不再确认你的账户。你的浏览器、智能体和通知均已停止，重新通过它登录后即可恢复。`,
  }),
  'oidc.lapsed': ({ detail }) => ({
    title: '请在一天内重新通过单点登录进入 Beckon',
    body: `在无法连接 ${detail} 期间，你的单点登录已失效。请在“设置”的“账户”中重新登录，否则你的浏览器和智能体将停止工作。`,
  }),
  'relay.restored': () => ({
    title: 'Beckon 已从备份恢复',
    body: '中继所在电脑上的一条命令替换了它的数据。未结束问题的投票需要重投，备份之后创建的令牌和登录已失效。',
  }),
  'relay.changed': ({ detail }) => ({
    title: 'Beckon 中继的设置已更改',
    body: `中继所在电脑上的一条命令更改了 ${detail}。如果不是你本人操作，请检查它的 config.jsonc。`,
  }),
  'session.created': ({ detail, address }) => ({
    title: 'Beckon 有新的登录',
    body: `${browserIn(detail) || '某个程序'}${address ? `（${address}）` : ''}登录了你的账户。如果不是你本人，请将其退出登录并修改密码。`,
  }),
  'session.offered': () => ({
    title: '已生成登录链接',
    body: '中继所在电脑上的一条命令生成了可登录你账户的链接。如果不是你本人，请修改密码。',
  }),
  'password.reset': ({ actor, detail }) => ({
    title: '你的 Beckon 密码已被重置',
    body: `${actor ? `${actor} ` : '中继所在电脑上的一条命令'}重置了密码，所有浏览器均已退出登录。操作者可以进入你的账户。${detail && '单点登录已取消关联：请用新密码登录后重新关联。'}`,
  }),
  'user.created': ({ user, detail }) => ({
    title: 'Beckon 新增了用户',
    body: `中继所在电脑上的一条命令添加了${detail ? '管理员' : '用户'} ${user}。如果不是你本人，请停用该用户。`,
  }),
  'token.logged_out': ({ detail }) => ({
    title: '一台机器已退出 Beckon',
    body: `令牌“${detail}”撤销了自身，它的智能体无法再向你提问，也无法再被操控。已暂停的智能体仍保持暂停。`,
  }),
  'token.resumed': ({ detail }) => ({
    title: '有人在终端解除了暂停',
    body: `使用令牌“${detail}”的机器上运行了“beckon resume”。如果不是你本人，请重新暂停该智能体。`,
  }),
  'launch.allowed': ({ detail }) => ({
    title: '有文件夹被允许启动新任务',
    body: `现在可以从应用在 ${detail} 启动智能体。如果不是你本人，请在那台机器上运行“beckon launcher remove”。`,
  }),
  'launch.failed': ({ detail }) => ({
    title: '智能体未能启动',
    body: `你${detail && `在 ${detail} `}的任务未能启动，之后也不会启动。Beckon 保留了任务内容，并说明了原因。`,
  }),
  'token.remote_off': ({ detail }) => ({
    title: '远程模式已关闭',
    body: `令牌“${detail}”关闭了远程模式。智能体停下或在终端等待时，你将不会收到通知。`,
  }),
}

const en = {
  hiddenQuestion: 'An agent has a question for you.',
  hiddenUpdate: 'An agent sent you an update.',
  hiddenStall: 'An agent has stopped, and waits for you.',
  hiddenAccount: 'Something changed in your account. Open Beckon to check it.',
  account: accountEn,
  hoursAgo: (hours: number): string => `This was ${counted(hours, 'hour')} ago.`,
  stall: {
    turn_ended: 'Finished its turn',
    error: 'Stopped by an error',
    terminal: 'Waiting at the terminal',
    lost: 'Ended in mid-turn',
    offline: 'Offline',
  },
  lost: (step: string): string => `Its client closed or was killed.${step && `\nLast step: ${step}`}`,
  offline: 'It may be asleep, or have no network. Your answers, notes and controls wait until it is back.',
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
  summaryDone: { title: 'Dealt with', body: 'Nothing that was listed here waits any more.' },
  reportDone: 'This no longer waits for you.',
  gap: 'Beckon could not hear from this chat for a while. If you answered in that time, it did not arrive: answer again.',
  receipt: {
    received: { title: 'Note delivered', body: 'The agent has your note.' },
    passed_on: { title: 'Note passed on', body: 'You sent it to another run.' },
    ended: { title: 'Note not delivered', body: 'The run ended first. In Beckon you can send it to another.' },
    offline: { title: 'Note queued', body: 'The agent gets it when its machine is back.' },
    paused: { title: 'Note queued', body: 'The agent gets it after you resume it in Beckon.' },
    working: { title: 'Note queued', body: 'The agent gets it at its next step.' },
    idle: { title: 'Note queued', body: 'It starts the next turn, if its client can be woken.' },
    stuck: { title: 'Note queued', body: 'The agent gets it once it can go on.' },
    unknown: { title: 'Note queued', body: 'The agent gets it when it next calls Beckon.' },
  } satisfies Record<NoteFate, object>,
  droppedTitle: 'A device stopped getting notifications',
  dropped: (labels: string): string =>
    `The push service ended the subscription of ${labels}. Open Beckon there to renew it.`,
  testTitle: 'Test from Beckon',
  test: 'This channel works. Questions from agents will arrive like this.',
  closed: { answered: 'Answered', withdrawn: 'Withdrawn', expired: 'Expired with no answer' },
  withdrawn: {
    agent: 'Withdrawn by the agent',
    owner: 'Withdrawn by the person who asked',
    too_few_voters: 'Too few people can still decide it',
    token_ended: "Withdrawn, since the agent's token was revoked or expired",
    owner_disabled: "Withdrawn, since the agent's user was disabled or deleted",
    remote_off: 'Withdrawn, since remote mode was turned off',
    terminal: 'Withdrawn, since you typed at the terminal',
    stopped: 'Withdrawn, since the agent was stopped',
  } satisfies Record<WithdrawalCause, string>,
  gate: { approved: 'Approved', not_approved: 'Not approved' },
  approvedBy: (names: string[]): string => `Approved by ${names.join(', ')}`,
  refusedBy: (name: string): string => `Closed by ${name}`,
  gateExpired: 'Too few approved in time',
  answeredBy: (name: string, chosen: string): string => `Answered by ${name}${chosen && `: ${chosen}`}`,
  declinedBy: (name: string): string => `Declined by ${name}`,
  answeringOff: 'Answering here is off since a sign-out or a change of password. You can turn it on again in Beckon.',
  reply: 'Reply',
  answerFailed: 'Your answer was not sent. Tap to open Beckon.',
}

export const strings: Record<Language, typeof en> = {
  en,
  'zh-CN': {
    hiddenQuestion: '智能体有一个问题要问你。',
    hiddenUpdate: '智能体发来一条动态。',
    hiddenStall: '有智能体已停下，正在等你。',
    hiddenAccount: '你的账户有变动，请打开 Beckon 查看。',
    account: accountZh,
    hoursAgo: (hours) => `此事发生在 ${hours} 小时前。`,
    stall: {
      turn_ended: '本轮已结束',
      error: '因出错而停止',
      terminal: '正在终端等待',
      lost: '中途退出',
      offline: '已离线',
    },
    lost: (step) => `客户端已关闭或被终止。${step && `\n最后一步：${step}`}`,
    offline: '它可能在休眠，或没有网络。你的回答、留言和操作会等它恢复后送达。',
    permission: '权限请求',
    reminder: (title) => `仍在等待：${title}`,
    handedOver: (by, comment) => `由 ${by} 转交${comment && `：${comment}`}`,
    update: '动态',
    summary: (questions, stalls, updates) =>
      [questions && `${questions} 个问题待回答`, stalls && `${stalls} 个智能体已停下`, updates && `${updates} 条动态`]
        .filter(Boolean)
        .join('，'),
    openApp: '打开 Beckon 查看。',
    summaryDone: { title: '已处理', body: '这里列出的事项都已不再等待。' },
    reportDone: '此事已不再等你处理。',
    gap: 'Beckon 有一段时间收不到这个聊天的消息。如果你在那期间作了回答，它没有送达，请重新回答。',
    receipt: {
      received: { title: '留言已送达', body: '智能体已收到你的留言。' },
      passed_on: { title: '留言已转交', body: '你已把它发给另一个智能体。' },
      ended: { title: '留言未送达', body: '智能体在收到之前已结束。可以在 Beckon 中把它发给另一个智能体。' },
      offline: { title: '留言已排队', body: '机器恢复后，智能体就会收到。' },
      paused: { title: '留言已排队', body: '在 Beckon 中让它继续后，智能体就会收到。' },
      working: { title: '留言已排队', body: '智能体会在下一步收到。' },
      idle: { title: '留言已排队', body: '如果客户端可以被唤醒，它会开始下一轮。' },
      stuck: { title: '留言已排队', body: '智能体能继续时就会收到。' },
      unknown: { title: '留言已排队', body: '智能体下次调用 Beckon 时会收到。' },
    },
    droppedTitle: '有设备收不到通知了',
    dropped: (labels) => `推送服务已终止 ${labels} 的订阅。请在该设备上打开 Beckon 以续订。`,
    testTitle: 'Beckon 测试通知',
    test: '此通知渠道工作正常。智能体的问题会这样送达。',
    closed: { answered: '已回答', withdrawn: '已撤回', expired: '已过期，无人回答' },
    withdrawn: {
      agent: '智能体已撤回',
      owner: '提问者已撤回',
      too_few_voters: '能做决定的人数已不足',
      token_ended: '智能体的令牌已撤销或过期，问题已撤回',
      owner_disabled: '智能体的用户已停用或删除，问题已撤回',
      remote_off: '远程模式已关闭，问题已撤回',
      terminal: '你已在终端输入，问题已撤回',
      stopped: '智能体已被停止，问题已撤回',
    },
    gate: { approved: '已批准', not_approved: '未批准' },
    approvedBy: (names) => `已由 ${names.join('、')} 批准`,
    refusedBy: (name) => `由 ${name} 结束`,
    gateExpired: '到期时批准人数不足',
    answeredBy: (name, chosen) => `${name} 已回答${chosen && `：${chosen}`}`,
    declinedBy: (name) => `${name} 已拒绝回答`,
    answeringOff: '因退出登录或密码变更，这里的回答功能已关闭。可以在 Beckon 中重新开启。',
    reply: '回复',
    answerFailed: '你的回答未能发送。点按以打开 Beckon。',
  },
}
