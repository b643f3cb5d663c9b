import type { Field } from '@beckon/contract'
import { boundsInWords, type Problem } from '@beckon/contract/form'
import { defineStrings } from '../../../app/index.ts'

/** The contract's, and those that only the app can see. */
export type FieldProblem = Problem | 'too_long' | 'out_of_reach'
type ProblemTexts = Record<FieldProblem, (field: Field) => string>

const chineseBounds = ({ min, max }: Field): string =>
  [min !== undefined && `至少 ${min}`, max !== undefined && `至多 ${max}`].filter(Boolean).join('、')

const englishFormats = { email: 'an email address', uri: 'a whole URL', date: 'a date', 'date-time': 'a date and time' }
const chineseFormats = { email: '电子邮件地址', uri: '完整的网址', date: '日期', 'date-time': '日期和时间' }

const englishProblems: ProblemTexts = {
  required: () => 'This one needs an answer.',
  no_such_option: () => 'Choose again.',
  only_one: () => 'Choose only one.',
  options_only: () => 'Choose one of the options.',
  choice_count: (field) => `Choose ${boundsInWords(field)}.`,
  length: (field) => `Write ${boundsInWords(field)} characters.`,
  format: ({ format = 'uri' }) => `Enter ${englishFormats[format]}.`,
  not_a_number: () => 'Enter a number, such as 42 or 0.5.',
  not_whole: () => 'Enter a whole number.',
  range: (field) => `Enter a number that is ${boundsInWords(field)}.`,
  not_sealed: () => 'This browser could not seal it, so nothing was sent.',
  too_long: () => 'This is too long to send. Shorten it.',
  out_of_reach: () => 'This one needs an answer, which cannot be given from this page.',
}

const chineseProblems: ProblemTexts = {
  required: () => '这一项必须回答。',
  no_such_option: () => '请重新选择。',
  only_one: () => '只能选一项。',
  options_only: () => '请从选项中选择。',
  choice_count: (field) => `请选择${chineseBounds(field)} 项。`,
  length: (field) => `请输入${chineseBounds(field)} 个字符。`,
  format: ({ format = 'uri' }) => `请输入${chineseFormats[format]}。`,
  not_a_number: () => '请输入数字，例如 42 或 0.5。',
  not_whole: () => '请输入整数。',
  range: (field) => `数字须${chineseBounds(field)}。`,
  not_sealed: () => '浏览器无法加密它，因此没有发送。',
  too_long: () => '内容过长，无法发送。请缩短。',
  out_of_reach: () => '这一项必须回答，但无法在此页面填写。',
}

export const strings = defineStrings({
  en: {
    problems: englishProblems,
    required: 'Required',
    progress: (given: number, all: number): string => `${given} of ${all} answered`,
    nextOpen: 'Go to the first that is open',
    beside: 'Add a comment or your own answer…',
    besideLabel: (label: string): string => `Comment on: ${label}`,
    whole: 'Anything else…',
    besideSecret: 'A comment, which is not secret…',
    secret: 'Paste the secret here',
    yes: 'Yes',
    no: 'No',
    sealedFor: (host: string | undefined): string =>
      `Sealed in this browser for ${host ?? 'the machine that asked'}, and never saved unsealed. The relay and the model do not get it, unless the agent prints it or the relay’s operator alters this app.`,
    show: 'Show',
    hide: 'Hide',
    clear: 'Clear',
    stillSealed: 'The secret that you entered is sealed, and goes with this answer. Clear it to enter another.',
    outerSpace: 'It begins or ends with a space, which is sent too.',
    pastedLines: (count: number): string => `${count} lines pasted.`,
    needsSignIn: 'A secret cannot be sent from a notification’s link. Sign in to enter it.',
    signIn: 'Sign in',
    needsHttps: 'A secret cannot be sealed on a plain HTTP page. Open Beckon over HTTPS, or on localhost, to enter it.',
    sealedSecret: 'a sealed secret',
  },
  'zh-CN': {
    problems: chineseProblems,
    required: '必填',
    progress: (given, all) => `已回答 ${given} / ${all}`,
    nextOpen: '前往第一个未回答的问题',
    beside: '补充说明，或写下你自己的回答…',
    besideLabel: (label) => `补充说明：${label}`,
    whole: '其他想说的…',
    besideSecret: '补充说明（不会加密）…',
    secret: '在此粘贴机密',
    yes: '是',
    no: '否',
    sealedFor: (host) =>
      `在此浏览器中加密，只有${host ? ` ${host} ` : '提问的机器'}能解开，也不会以明文保存。中继和模型都拿不到它，除非智能体把它打印出来，或中继的运营者改动了本应用。`,
    show: '显示',
    hide: '隐藏',
    clear: '清除',
    stillSealed: '你填写的机密已加密，会随这个回答发送。如需更换，请先清除。',
    outerSpace: '开头或结尾有空格，空格也会一并发送。',
    pastedLines: (count) => `已粘贴 ${count} 行。`,
    needsSignIn: '无法通过通知中的链接发送机密。请登录后填写。',
    signIn: '登录',
    needsHttps: '普通 HTTP 页面无法加密机密。请通过 HTTPS 或 localhost 打开 Beckon 后填写。',
    sealedSecret: '已加密的机密',
  },
})
