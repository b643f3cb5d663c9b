// Loads when a passkey is first needed. The casts name the options, which the contract passes through unread.
import type { Assertion, Attestation, Question } from '@beckon/contract'
import { approvalPurpose } from '@beckon/contract/permission'
import {
  type PublicKeyCredentialCreationOptionsJSON,
  type PublicKeyCredentialRequestOptionsJSON,
  startAuthentication,
  startRegistration,
} from '@simplewebauthn/browser'
import { type Api, failedWith } from './api.ts'
import type { Drafts } from './drafts/drafts.ts'
import { errorText } from './error-text.ts'
import type { Overlays } from './overlays.ts'
import { defineStrings, type Language } from './strings.ts'

const strings = defineStrings({
  en: {
    notUsed: 'No passkey was used, so nothing was done. Try again.',
    already: 'This device already holds a passkey for your account.',
    offline: 'Your passkey needs the relay, which cannot be reached. Nothing was sent or queued.',
  },
  'zh-CN': {
    notUsed: '没有使用通行密钥，因此未执行任何操作。请重试。',
    already: '此设备上已有你账户的通行密钥。',
    offline: '使用通行密钥需要连接中继，但目前无法连接。回答未发送，也未排队。',
  },
})

const language = (): Language => (document.documentElement.lang === 'zh-CN' ? 'zh-CN' : 'en')
const words = () => strings[language()]

/** Browsers say the same whether the person cancelled, ran out of time or has no passkey. */
function explain(cause: Error): never {
  if (cause.name === 'InvalidStateError') throw new Error(words().already)
  throw ['NotAllowedError', 'AbortError'].includes(cause.name) ? new Error(words().notUsed) : cause
}

type Options = { challenge: string }

export async function createPasskey(options: Options): Promise<Attestation> {
  const optionsJSON = options as PublicKeyCredentialCreationOptionsJSON
  const credential = await startRegistration({ optionsJSON }).catch(explain)
  return { challenge: options.challenge, credential: { ...credential, type: 'public-key' } }
}

export async function signChallenge(options: Options): Promise<Assertion & { userId: string }> {
  const optionsJSON: PublicKeyCredentialRequestOptionsJSON = options
  const credential = await startAuthentication({ optionsJSON }).catch(explain)
  const userId = atob(credential.response.userHandle?.replaceAll('-', '+').replaceAll('_', '/') ?? '')
  return { challenge: options.challenge, credential: { ...credential, type: 'public-key' }, userId }
}

export async function confirmWithPasskey(api: Api, purpose: string): Promise<string> {
  const body = await signChallenge(await api.call('POST /confirmations/options', { body: { purpose } }))
  return (await api.call('POST /confirmations', { body })).confirmation
}

/**
 * Asks for the passkey if the draft would approve, before it goes to the queue: a prompt must follow a press, in the
 * tab that was pressed. False if the draft must stay.
 */
export async function confirmDraft(
  { api, drafts, toast }: { api: Api; drafts: Drafts } & Overlays,
  question: Question,
): Promise<{ confirmation?: string } | false> {
  const shown = drafts.get(question.id)
  const purpose = approvalPurpose(question, shown.choices)
  if (!purpose) return {}
  try {
    const confirmation = await confirmWithPasskey(api, purpose)
    // Another tab may have changed the draft meanwhile.
    return drafts.get(question.id) === shown && { confirmation }
  } catch (error) {
    toast(failedWith(error, 'unreachable') ? words().offline : errorText(error, language()), { tone: 'danger' })
    return false
  }
}
