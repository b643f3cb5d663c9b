import { type Signal, signal } from '@preact/signals'

type Toast = { text: string; tone?: 'neutral' | 'danger'; link?: { label: string; href: string } }

type Confirmation = {
  title: string
  body?: string
  /** The confirming button's label: a verb, such as "Revoke". */
  action: string
  danger?: boolean
}

export type Overlays = {
  toast(text: string, options?: Omit<Toast, 'text'>): void
  confirm(confirmation: Confirmation): Promise<boolean>
  shownToast: Signal<Toast | null>
  shownConfirmation: Signal<(Confirmation & { settle(confirmed: boolean): void }) | null>
}

const toastMs = 4000
const failureToastMs = 8000

export function createOverlays(): Overlays {
  const shownToast: Overlays['shownToast'] = signal(null)
  const shownConfirmation: Overlays['shownConfirmation'] = signal(null)
  let toastTimer: ReturnType<typeof setTimeout> | undefined
  return {
    shownToast,
    shownConfirmation,
    toast(text, options) {
      shownToast.value = { text, ...options }
      clearTimeout(toastTimer)
      toastTimer = setTimeout(() => (shownToast.value = null), options?.tone === 'danger' ? failureToastMs : toastMs)
    },
    confirm: (confirmation) =>
      new Promise((resolve) => {
        shownConfirmation.value?.settle(false)
        shownConfirmation.value = {
          ...confirmation,
          settle(confirmed) {
            shownConfirmation.value = null
            resolve(confirmed)
          },
        }
      }),
  }
}
