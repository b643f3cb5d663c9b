import { ChevronLeft, ChevronRight, type IconNode } from 'lucide'
import type { ComponentChildren, RefCallback, VNode } from 'preact'
import { useCallback, useRef } from 'preact/hooks'
import { useStrings } from '../app/index.ts'
import { Icon, Logo } from './icon.tsx'
import { strings } from './strings.ts'

type Headed = {
  title: string
  description?: ComponentChildren
  actions?: ComponentChildren
  children?: ComponentChildren
}

export function BackLink({ href }: { href: string }): VNode {
  return (
    <a class="button ghost icon-only back" href={href} aria-label={useStrings(strings).back}>
      <Icon icon={ChevronLeft} size={22} />
    </a>
  )
}

/** A ref that restores the scroll position of a list when it is shown again, as after a question. */
export function useKeptScroll(): RefCallback<HTMLDivElement> {
  const scrolled = useRef(0)
  return useCallback((list) => {
    if (scrolled.current > 0) list?.scrollTo(0, scrolled.current)
    return () => {
      scrolled.current = list?.scrollTop ?? 0
    }
  }, [])
}

type PageProps = Headed & { back?: string; scroller?: RefCallback<HTMLDivElement> }

/** A screen inside the shell: one scrolling column under a heading. */
export function Page({ title, description, actions, back, scroller, children }: PageProps): VNode {
  return (
    <div class="page" ref={scroller}>
      <div class="page-column">
        <header class="page-header">
          {back && <BackLink href={back} />}
          <h1>{title}</h1>
          {actions}
          {description && <p class="muted">{description}</p>}
        </header>
        {children}
      </div>
    </div>
  )
}

/** A screen without the shell, such as signing in. */
export function SoloPage({ title, description, children }: Omit<Headed, 'actions'>): VNode {
  return (
    <main class="page">
      <div class="solo-page">
        <Logo size={48} />
        <header>
          <h1>{title}</h1>
          {description && <p class="muted">{description}</p>}
        </header>
        {children}
      </div>
    </main>
  )
}

export function Section({ title, description, actions, children }: Headed): VNode {
  return (
    <section class="section stack">
      <header>
        <div>
          <h2>{title}</h2>
          {description && <p class="muted small">{description}</p>}
        </div>
        {actions}
      </header>
      {children}
    </section>
  )
}

/** A card of `Row`s and `SwitchRow`s. */
export function List({ children }: { children: ComponentChildren }): VNode {
  return <ul class="list">{children}</ul>
}

type RowProps = {
  title: ComponentChildren
  detail?: ComponentChildren
  icon?: IconNode
  /** With either of these the whole row is the control, so its children must not be. */
  href?: string
  onClick?(): void
  /** As for a `Button`. */
  decides?: string
  /** Badges and controls, at the row's end. */
  children?: ComponentChildren
}

export function Row({ title, detail, icon, href, onClick, decides, children }: RowProps): VNode {
  const content = (
    <>
      {icon && <Icon icon={icon} />}
      <div class="row-text">
        <div>{title}</div>
        {detail && <div class="muted small">{detail}</div>}
      </div>
      {children && <div class="row-end cluster">{children}</div>}
      {(href || onClick) && <Icon icon={ChevronRight} size={16} />}
    </>
  )
  if (!href && !onClick) return <li class="row">{content}</li>
  return (
    <li>
      {href ? (
        <a class="row" href={href}>
          {content}
        </a>
      ) : (
        <button class="row" type="button" data-decides={decides} onClick={onClick}>
          {content}
        </button>
      )}
    </li>
  )
}
