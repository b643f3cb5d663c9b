import { ApiError, type FailureCode } from './api.ts'
import type { Language } from './strings.ts'

/**
 * Where the English is null, the relay's own message names the cause more exactly than a fixed one could.
 * Advice about channels is missing here, since the relay words that in the screen's language.
 */
const texts: Partial<Record<FailureCode, [english: string | null, chinese: string]>> = {
  unreachable: [
    'The relay cannot be reached. Check your connection and try again.',
    '无法连接中继。请检查网络后重试。',
  ],
  invalid_json: [null, '请求格式有误。请刷新页面后重试。'],
  invalid_request: [null, '填写的内容有误，请修改后重试。'],
  limit_exceeded: [null, '内容超出了限制，请缩减后重试。'],
  invalid_choice: [null, '所选的选项无效，请重新选择。'],
  invalid_value: [null, '表单中有一项填写有误，请修改后重试。'],
  empty_answer: ['Choose an option, write something or attach something.', '请选择选项、输入文字或添加附件。'],
  invalid_image: [null, '无法使用这张图片，请换一张。'],
  unknown_attachment: ['An attachment is no longer on the relay. Add it again.', '中继上已没有这个附件，请重新添加。'],
  unknown_recipient: [null, '找不到这个用户或团队，请检查名称。'],
  invalid_code: [null, '代码有误、已使用或已过期，请获取新的代码。'],
  access_denied: [null, '请求已被拒绝。'],
  expired_token: [null, '代码已过期，请获取新的代码。'],
  unauthenticated: ['You are signed out. Sign in again.', '你已退出登录，请重新登录。'],
  invalid_link: ['This link no longer works. Sign in to see the question.', '此链接已失效。请登录后查看问题。'],
  link_turned_off: [
    'This answer link was turned off. Sign in to see the question.',
    '此回答链接已被停用。请登录后查看问题。',
  ],
  invalid_credentials: [null, '用户名或密码不正确。'],
  forbidden: [null, '你没有执行此操作的权限。'],
  wrong_password: [null, '密码不正确。'],
  passkey_required: ['This needs your passkey. Send it again.', '此操作需要通行密钥，请重新发送。'],
  passkey_only: [null, '此账户只能用通行密钥登录。'],
  passkey_refused: [null, '通行密钥无效，请重试。'],
  account_disabled: [null, '此账户已停用。请联系管理员启用。'],
  sign_on_required: [null, '单点登录提供方不再确认此账户。请重新通过它登录，或请管理员重置账户。'],
  sign_on_too_old: [null, '请重新通过单点登录确认身份，然后在 10 分钟内再试一次。'],
  cross_origin: [null, '中继拒绝了来自此地址的请求。请使用中继的公开网址打开应用。'],
  address_blocked: [null, '中继不接受来自你所在网络的访问。请联系管理员。'],
  not_found: [null, '内容不存在，或你无权查看。'],
  request_timeout: [null, '发送途中连接停顿了，请重试。'],
  question_closed: ['This question is already closed.', '这个问题已经关闭。'],
  already_claimed: [null, '已有其他人认领了这个问题。'],
  run_ended: ['That run has ended. Choose another.', '该会话已结束，请另选一个。'],
  name_taken: [null, '这个名称已被使用，请换一个。'],
  last_admin: [null, '至少要保留一名管理员。请先指定另一名管理员。'],
  last_owner: [null, '团队至少要有一名所有者。请先指定另一名所有者。'],
  idempotency_conflict: [null, '这个请求已用不同的内容发送过。请刷新页面。'],
  conflict: [null, '此操作与当前状态冲突。'],
  body_too_large: [
    'That is too large for the relay or its proxy. Send less.',
    '内容过大，中继或其代理无法接收。请缩减后重试。',
  ],
  update_required: [
    'The relay was updated, and needs the new version of the app. Try again once the page has reloaded.',
    '中继已更新，需要新版应用。请在页面刷新后重试。',
  ],
  rate_limited: [null, '尝试次数过多，请稍后再试。'],
  quota_exceeded: [null, '已达到配额上限。'],
  internal: [null, '中继出错了。请重试；若仍然失败，请查看中继的日志。'],
  unavailable: [null, '中继暂时不可用，请稍后再试。'],
  storage_full: [null, '中继的磁盘已满。请联系管理员释放空间。'],
}

/** Codes with many causes, for which the Chinese text is followed by the relay's message. */
const detailed: FailureCode[] = [
  'invalid_request',
  'limit_exceeded',
  'invalid_value',
  'invalid_image',
  'conflict',
  'passkey_refused',
  'quota_exceeded',
]

export function errorText(error: unknown, language: Language): string {
  if (!(error instanceof ApiError)) return error instanceof Error ? error.message : String(error)
  const [english, chinese] = texts[error.code] ?? []
  if (language === 'en' || !chinese) return english ?? error.message
  return detailed.includes(error.code) ? `${chinese}（${error.message}）` : chinese
}
