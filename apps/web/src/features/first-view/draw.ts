import type { Option, Question } from '@beckon/contract'
import { isProse } from '@beckon/markdown/light'
import { directionOf, isBranch, type Tree } from '@beckon/markdown/tree'
import type { Language } from '../../app/strings.ts'
import { relativeText } from '../../app/time-text.ts'
import { firstWords, notLoadedWords, presenceText } from './words.ts'

type Child = Node | string | false | null | undefined

/** Takes a tag with its classes, such as `p.muted`. A string child is only ever text. */
function element(name: string, attributes: Record<string, string>, ...children: Child[]): HTMLElement {
  const [tag = '', ...classes] = name.split('.')
  const made = document.createElement(tag || 'div')
  made.classList.add(...classes)
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value)
  for (const child of children) if (child) made.append(child)
  return made
}

const box = (name: string, ...children: Child[]): HTMLElement => element(name, {}, ...children)
const said = (name: string, ...children: Child[]): HTMLElement => element(name, { dir: 'auto' }, ...children)

function drawTree(tree: Tree): Child {
  if (!isBranch(tree)) return typeof tree === 'string' && tree
  const dir = /^(p|ul|ol|li)$/.test(tree.tag) && directionOf(tree)
  return element(tree.tag, dir ? { dir } : {}, ...tree.children.map(drawTree))
}

/** A second tap on the chosen option clears it, which a radio button does not do by itself. */
export function toggled(choices: number[], index: number, multiple: boolean): number[] {
  if (choices.includes(index)) return choices.filter((choice) => choice !== index)
  return multiple ? [...choices, index].sort((a, b) => a - b) : [index]
}

/**
 * The boxes of `OpenQuestion`, in its own styles. What needs the app is `reserved`: unseen, but as large as it will be.
 * `cold-page.test.ts` compares the two, so it fails if they drift apart.
 */
export function drawQuestion(
  question: Question,
  trees: Tree[],
  language: Language,
  hasQuickReplies: boolean,
): HTMLElement {
  const t = firstWords[language]
  const { id, title, message, options, multiple, agent, run } = question

  const drawOption = ({ label, description, preview, recommended }: Option): HTMLElement =>
    box(
      'label.option',
      element('input', { type: multiple ? 'checkbox' : 'radio', name: id }),
      box(
        'span.option-text',
        said('span', `${label} `, recommended && element('span.badge', { 'data-tone': 'accent' }, t.recommended)),
        description && said('span.muted.small', description),
        preview && box('code.option-preview', preview),
      ),
    )
  const column = box(
    '.question-column',
    box(
      '.question-status',
      box('span', t.asked, relativeText(question.createdAt, Date.now(), language)),
      agent.state !== 'unknown' && box('span.presence', box('span.ring'), presenceText(agent, Date.now, language)),
    ),
    run?.task && said('p.muted.small.truncate', t.task(run.task)),
    title && said('h1.question-title', title),
    box(
      '.markdown-message',
      box('.markdown', box('.markdown-page', ...trees.map(drawTree))),
      !isProse(message) && box('.button.ghost.reserved'),
    ),
    options.length > 0 &&
      box('fieldset.options', box('legend', multiple ? t.chooseAny : t.chooseOne), ...options.map(drawOption)),
  )
  const dock = box(
    '.question-dock',
    hasQuickReplies && box('.quick-replies.reserved', box('button')),
    box(
      '.composer-box.reserved',
      element('textarea', { rows: '1', placeholder: question.placeholder || (options.length ? t.writeMore : t.write) }),
      box(
        '.composer-tools',
        box('.button.icon-only'),
        box('.button.ghost', t.dismiss),
        box('.button.ghost', t.finish),
        box('.button.primary', box('span.send-icon'), t.send),
      ),
    ),
  )
  return box('main.question.first-view', box('.question-header'), box('.question-body', column, dock))
}

export function drawNotLoaded(language: Language): HTMLElement {
  const t = notLoadedWords[language]
  const reload = box('button.button.secondary', t.reload)
  reload.onclick = () => location.reload()
  return element(
    '.notice.app-not-loaded',
    { role: 'alert', 'data-tone': 'warning' },
    box('.notice-text', t.text),
    reload,
  )
}
