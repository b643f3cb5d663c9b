import type { Me, Question, Settings } from '@beckon/contract'
import type { Tree } from '@beckon/markdown/tree'
import { createSmallStorage } from '../../app/small-storage.ts'
import { type Language, pickLanguage } from '../../app/strings.ts'
import { drawNotLoaded, drawQuestion, toggled } from './draw.ts'

/** What a person did with a question before the app had loaded. */
export type Begun = { id: string; choices: number[]; scrollTop: number }

/** Waits until the view has been painted and no finger is on it, for the app to take its place. */
export type FirstView = () => Promise<Begun>

/** A browser sends a tap's click a moment after the finger has lifted. */
const clickMs = 100

/** Whether the question's screen holds nothing but its text, its options and the text box. */
function isOrdinary(question: Question, me?: Me): boolean {
  const { state, kind, agent, fields, attachments, warnings, recipients } = question
  return (
    state === 'open' &&
    kind === 'question' &&
    agent.state !== 'gone' &&
    ![fields, attachments, warnings, recipients, me?.teams].some((list) => list?.length) &&
    !(question.earlier || question.claim || question.approvals || question.fromClient) &&
    (!me || me.name === question.owner)
  )
}

/** Gives the page the theme and language that the app will. */
function applyAppearance(): Language {
  const small = createSmallStorage()
  const language = small.get<Language>('device.language') ?? pickLanguage(navigator.languages)
  document.documentElement.lang = language
  document.documentElement.dataset.theme = small.get<string>('device.theme') ?? ''
  return language
}

/** Without the app the page would stay blank, or show options that nothing can send. */
export function showNotLoaded(): void {
  document.getElementById('root')?.append(drawNotLoaded(applyAppearance()))
}

/**
 * On a phone, shows an ordinary question's text and options while the app is on its way, just where the app will put
 * them. Any other question waits for the app. An answer link has no user and no settings.
 */
export function showFirstView(question: Question, trees: Tree[], me?: Me, settings?: Settings): FirstView | undefined {
  const { id, multiple } = question
  const small = createSmallStorage()
  const phone = matchMedia('(pointer: coarse) and (max-width: 899px)').matches
  const drafted = small.get(`draft.${id}`) ?? small.get(`queue.${id}`)
  // The app is about to clear the drafts of another user, and would clear a choice with them.
  const inherited = me && (small.get('ownerId') ?? me.id) !== me.id
  if (!phone || document.hidden || location.search || drafted || inherited || !isOrdinary(question, me)) return

  const view = drawQuestion(question, trees, applyAppearance(), Boolean(settings?.quickReplies.length))
  document.getElementById('root')?.append(view)

  let choices: number[] = []
  const inputs = view.querySelectorAll('input')
  inputs.forEach((input, index) => {
    input.onclick = () => {
      choices = toggled(choices, index, multiple)
      input.checked = choices.includes(index)
    }
  })

  const handedOver = new AbortController()
  const { signal } = handedOver
  let busy: Promise<unknown> | undefined = new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))
  view.addEventListener('touchstart', () => {
    busy = new Promise((resolve) => {
      for (const type of ['touchend', 'touchcancel'] as const)
        addEventListener(type, ({ touches }) => touches.length === 0 && setTimeout(resolve, clickMs), { signal })
    })
  })
  return async () => {
    while (busy) {
      const awaited = busy
      busy = undefined
      await awaited
    }
    handedOver.abort()
    return { id, choices, scrollTop: view.lastElementChild?.scrollTop ?? 0 }
  }
}
