import { CircleAlert, CircleCheck, X } from 'lucide'
import type { ComponentChildren, RefObject, VNode } from 'preact'
import { useId, useLayoutEffect, useRef } from 'preact/hooks'
import { useApp, useStrings } from '../app/index.ts'
import { Button, IconButton } from './button.tsx'
import { Icon } from './icon.tsx'
import { strings } from './strings.ts'

/** Opens a `dialog`, and gives the focus back once it is gone, which a browser does only for one that was closed. */
export function useModal(): RefObject<HTMLDialogElement | null> {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const opener = document.activeElement
    dialog.current?.showModal()
    return () => queueMicrotask(() => opener instanceof HTMLElement && opener.focus())
  }, [])
  return dialog
}

type DialogProps = { title: string; onClose(): void; wide?: boolean; children: ComponentChildren }

/** A modal that is open for as long as it is rendered. On a phone it is a sheet at the bottom. */
export function Dialog({ title, onClose, wide, children }: DialogProps): VNode {
  const t = useStrings(strings)
  const id = useId()
  const dialog = useModal()

  /**
   * `cancel` comes with the key. `close` comes a frame later, when another dialog may have opened, and is needed only
   * where a browser skips `cancel`. A file picker's `cancel` bubbles up to here too.
   */
  function dismiss(event: Event): void {
    if (event.target !== dialog.current) return
    event.preventDefault()
    onClose()
  }

  return (
    <dialog
      ref={dialog}
      class={wide ? 'dialog wide' : 'dialog'}
      aria-labelledby={id}
      onCancel={dismiss}
      onClose={dismiss}
    >
      <div class="stack">
        <div class="dialog-header">
          <h2 id={id}>{title}</h2>
          <IconButton icon={X} label={t.close} onClick={onClose} />
        </div>
        {children}
      </div>
    </dialog>
  )
}

/** The buttons at the end of a dialog or a form, the main one last. */
export function Actions({ children }: { children: ComponentChildren }): VNode {
  return <div class="actions">{children}</div>
}

/** Shows what `app.toast` and `app.confirm` ask for. */
export function Overlays(): VNode {
  const t = useStrings(strings)
  const { shownToast, shownConfirmation } = useApp()
  const toast = shownToast.value
  const confirmation = shownConfirmation.value
  const failed = toast?.tone === 'danger'
  const toasts = useRef<HTMLDivElement>(null)
  // Only a popover that opens after a dialog is drawn above it.
  useLayoutEffect(() => {
    toasts.current?.togglePopover?.(false)
    if (toast) toasts.current?.showPopover?.()
  }, [toast])

  return (
    <>
      <div class="toasts" role="status" popover="manual" ref={toasts}>
        {toast && (
          <div class="toast" data-tone={failed ? 'danger' : 'success'}>
            <Icon icon={failed ? CircleAlert : CircleCheck} size={16} />
            {toast.text}
            {toast.link && <a href={toast.link.href}>{toast.link.label}</a>}
          </div>
        )}
      </div>
      {confirmation && (
        <Dialog title={confirmation.title} onClose={() => confirmation.settle(false)}>
          {confirmation.body && <p class="muted">{confirmation.body}</p>}
          <Actions>
            <Button onClick={() => confirmation.settle(false)}>{t.cancel}</Button>
            <Button
              variant={confirmation.danger ? 'danger' : 'primary'}
              decides={confirmation.title}
              onClick={() => confirmation.settle(true)}
            >
              {confirmation.action}
            </Button>
          </Actions>
        </Dialog>
      )}
    </>
  )
}
