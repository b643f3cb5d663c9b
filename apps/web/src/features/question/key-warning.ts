import { findByRules } from '@beckon/mask/rules'
import { type App, defineStrings } from '../../app/index.ts'

const strings = defineStrings({
  en: {
    title: 'This looks like a key',
    body: 'It would go to the model and stay in your history. To keep it out of both, tell the agent to ask for it as a secret.',
    action: 'Send anyway',
  },
  'zh-CN': {
    title: '这看起来像密钥',
    body: '它会发给模型，并留在历史记录中。若不想这样，请让智能体以机密（secret）的方式提问。',
    action: '仍然发送',
  },
})

/** Only known formats of key count. Hashes and ids look as random, and people would learn to ignore the warning. */
export const looksLikeKey = (text: string): boolean => findByRules(text).length > 0

/** Whether to go on and send this text. */
export async function passesKeyWarning({ confirm, language }: App, text: string): Promise<boolean> {
  return !looksLikeKey(text) || confirm({ ...strings[language.peek()], danger: true })
}
