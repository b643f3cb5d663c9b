import { CircleAlert, CircleCheck } from 'lucide'
import type { VNode } from 'preact'
import { useApp, useStrings } from '../app/index.ts'
import { Button } from './button.tsx'
import { Actions, Dialog } from './dialog.tsx'
import { Icon } from './icon.tsx'
import { strings } from './strings.ts'

/** Shows what `app.toast` and `app.confirm` ask for. */
export function Overlays(): VNode {
  const t = useStrings(strings)
  const { shownToast, shownConfirmation } = useApp()
  const toast = shownToast.value
  const confirmation = shownConfirmation.value
  const failed = toast?.tone === 'danger'

  return (
    <>
      <div class="toasts" role="status">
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
