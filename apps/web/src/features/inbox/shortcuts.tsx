import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { bringIntoSight, defineStrings, isComposing, useApp, useStrings } from '../../app/index.ts'
import type { InboxState } from './state.ts'

/** `j`, `k`, `?` and Escape. Any other key works the control that names it in `data-key`. */
export function useShortcuts({ rows }: InboxState, showHelp: () => void): void {
  const { router } = useApp()
  const { path } = router.address.value
  const stepped = useRef(false)

  // The browser scrolls what has the focus, and PageDown or an arrow after `j` is meant for the question.
  useLayoutEffect(() => {
    if (stepped.current) document.querySelector<HTMLElement>('.question-body')?.focus()
    stepped.current = false
  }, [path])

  useLayoutEffect(() => {
    function step(by: 1 | -1): void {
      const at = rows.value.indexOf(router.address.value.path)
      const next = rows.value[at < 0 ? 0 : at + by]
      stepped.current = Boolean(next)
      if (next) router.go(next, { replace: router.address.value.path !== '/' })
    }

    function onKeyDown(event: KeyboardEvent): void {
      const { key, target } = event
      if (event.ctrlKey || event.metaKey || event.altKey || isComposing(event)) return
      if (document.querySelector('dialog[open]')) return
      if (
        target instanceof HTMLElement &&
        target.matches('textarea, select, input:not([type=radio], [type=checkbox])')
      ) {
        if (key === 'Escape') target.blur()
        return
      }
      const control = document.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)
      if (key === 'j' || key === 'k') step(key === 'j' ? 1 : -1)
      else if (key === '?') showHelp()
      else if (key === 'Escape') router.go('/')
      else if (!control || event.repeat) return
      else {
        control.focus()
        control.click()
        // After the choice is drawn, which can change the dock's height.
        requestAnimationFrame(() => bringIntoSight(control.closest('.option')))
      }
      event.preventDefault()
    }

    addEventListener('keydown', onKeyDown)
    return () => removeEventListener('keydown', onKeyDown)
  })
}

const strings = defineStrings({
  en: {
    next: 'Next in the inbox',
    previous: 'Previous in the inbox',
    option: 'Choose an option',
    write: 'Write an answer',
    send: 'Send',
    finish: 'Finish: done, stop asking',
    dismiss: 'Dismiss: no decision',
    done: 'Mark a report done',
    thread: 'Thread',
    details: 'Details',
    leave: 'Leave the text box, then the question',
    help: 'This list',
  },
  'zh-CN': {
    next: '下一项',
    previous: '上一项',
    option: '选择选项',
    write: '输入回答',
    send: '发送',
    finish: '结束：已完成，不必再问',
    dismiss: '忽略：不做决定',
    done: '将报告标为完成',
    thread: '对话记录',
    details: '详情',
    leave: '离开输入框，再按则离开问题',
    help: '本列表',
  },
})

export function ShortcutHelp(): VNode {
  const t = useStrings(strings)
  const command = /Mac|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl'
  const shortcuts = [
    [t.next, 'j'],
    [t.previous, 'k'],
    [t.option, '1–9'],
    [t.write, 'r'],
    [t.send, command, 'Enter'],
    [t.finish, command, 'Shift', 'Enter'],
    [t.dismiss, command, 'Shift', 'X'],
    [t.done, 'e'],
    [t.thread, 't'],
    [t.details, 'i'],
    [t.leave, 'Esc'],
    [t.help, '?'],
  ]
  return (
    <dl class="shortcuts">
      {shortcuts.map(([name, ...keys]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd class="cluster">
            {keys.map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
          </dd>
        </div>
      ))}
    </dl>
  )
}
