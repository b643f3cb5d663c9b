import './full-screen.css'
import { X } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { useId, useLayoutEffect } from 'preact/hooks'
import { isComposing, useStrings } from '../../../app/index.ts'
import { IconButton, useModal } from '../../../ui/index.ts'
import { strings } from './strings.ts'

type FullScreenProps = {
  title: string
  actions?: ComponentChildren
  /** Asks to close it. It stays open for as long as it is rendered. */
  onClose(): void
  onKey(event: KeyboardEvent): void
  children: ComponentChildren
}

/** A modal that gives an image the whole screen. The app's own shortcuts do not reach past it. */
export function FullScreen({ title, actions, onClose, onKey, children }: FullScreenProps): VNode {
  const t = useStrings(strings)
  const id = useId()
  const dialog = useModal()
  useLayoutEffect(() => dialog.current?.focus(), [dialog])

  function onKeyDown(event: KeyboardEvent): void {
    event.stopPropagation()
    if (event.defaultPrevented || isComposing(event)) return
    if (event.key === 'Escape') {
      event.preventDefault()
      onClose()
    } else onKey(event)
  }
  /** Android's Back closes a dialog without asking. */
  function reopenAndAsk(): void {
    dialog.current?.showModal()
    onClose()
  }

  return (
    <dialog
      ref={dialog}
      class="full-screen"
      tabIndex={-1}
      aria-labelledby={id}
      onKeyDown={onKeyDown}
      onClose={reopenAndAsk}
    >
      <div class="full-screen-bar">
        <IconButton icon={X} label={t.close} onClick={onClose} />
        <h2 id={id} class="truncate">
          {title}
        </h2>
        {actions}
      </div>
      {children}
    </dialog>
  )
}
