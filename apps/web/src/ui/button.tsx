import { type IconNode, LoaderCircle } from 'lucide'
import type { ButtonHTMLAttributes, ComponentChildren, VNode } from 'preact'
import { Icon } from './icon.tsx'

type Look = { variant?: 'primary' | 'secondary' | 'ghost' | 'danger'; icon?: IconNode; class?: string }
type ButtonProps = Omit<ButtonHTMLAttributes, 'class' | 'icon'> &
  Look & {
    busy?: boolean
    /** It sends, grants or destroys something, as every `danger` button does. See `deciding.ts`. */
    decides?: boolean | string
  }

export function Button({
  variant = 'secondary',
  icon,
  busy,
  decides = variant === 'danger',
  class: extra = '',
  children,
  ...rest
}: ButtonProps): VNode {
  return (
    <button
      type="button"
      data-decides={decides || undefined}
      {...rest}
      class={`button ${variant} ${extra}`}
      disabled={busy || rest.disabled}
    >
      {busy ? <Icon icon={LoaderCircle} class="spin" /> : icon && <Icon icon={icon} />}
      {children}
    </button>
  )
}

export function IconButton({
  label,
  class: extra = '',
  ...rest
}: ButtonProps & { icon: IconNode; label: string }): VNode {
  return <Button variant="ghost" aria-label={label} title={label} {...rest} class={`icon-only ${extra}`} />
}

type LinkButtonProps = Look & { href: string; download?: string; children: ComponentChildren }

export function LinkButton({
  variant = 'secondary',
  icon,
  class: extra = '',
  children,
  ...rest
}: LinkButtonProps): VNode {
  return (
    <a {...rest} class={`button ${variant} ${extra}`}>
      {icon && <Icon icon={icon} />}
      {children}
    </a>
  )
}
