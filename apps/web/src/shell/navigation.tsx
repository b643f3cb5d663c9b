import type { ReadonlySignal } from '@preact/signals'
import { Bot, History, Inbox, Settings } from 'lucide'
import type { VNode } from 'preact'
import { useStrings } from '../app/index.ts'
import { Icon, Logo } from '../ui/index.ts'
import { strings } from './strings.ts'

const sections = [
  { name: 'inbox', href: '/', icon: Inbox },
  { name: 'agents', href: '/agents', icon: Bot },
  { name: 'history', href: '/history', icon: History },
  { name: 'settings', href: '/settings', icon: Settings },
] as const

type NavigationProps = { section: string; waiting: ReadonlySignal<number> }

/** A bar under the thumb on a phone, and a rail at the side on a desktop. */
export function Navigation({ section, waiting: { value: waiting } }: NavigationProps): VNode {
  const t = useStrings(strings)
  return (
    <nav class="navigation" aria-label={t.navigation}>
      <Logo size={30} />
      {sections.map(({ name, href, icon }) => (
        <a key={name} href={href} aria-current={name === section ? 'page' : undefined}>
          <Icon icon={icon} size={21} />
          {t[name]}
          {name === 'inbox' && waiting > 0 && (
            <span class="navigation-count" role="img" aria-label={t.waiting(waiting)}>
              {waiting > 99 ? '99+' : waiting}
            </span>
          )}
        </a>
      ))}
    </nav>
  )
}
