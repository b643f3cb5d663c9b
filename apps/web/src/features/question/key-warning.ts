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

/** Shapes that only credentials have. A hash or an id looks as random, and a warning about those would be ignored. */
const keyShapes = [
  /\bsk-(?=[\w-]{0,200}\d)[\w-]{20}/,
  /\b(?:[sr]k_(?:live|test)|whsec|gh[oprsu]|github_pat|npm|hf|gsk)_\w{20}/,
  /\b(?:glpat|xox[abprs]|xapp|pypi|xai)-(?=[\w-]{0,200}\d)[\w-]{20}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /\b(?:AIza|bk_)[\w-]{35}/,
  /\beyJ[\w-]{10,500}\.eyJ[\w-]{10}/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/,
  /:\/\/[^\s:/@]{1,100}:[^\s/@]{8,200}@/,
  /(?:key|token|secret|password)["']?\s?[:=]\s?["']?(?=[\w+/-]{0,200}\d)[\w+/-]{16}/i,
]

export const looksLikeKey = (text: string): boolean => keyShapes.some((shape) => shape.test(text))

/** Whether to go on and send this text. */
export async function passesKeyWarning({ confirm, language }: App, text: string): Promise<boolean> {
  return !looksLikeKey(text) || confirm({ ...strings[language.peek()], danger: true })
}
