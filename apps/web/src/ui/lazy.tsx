import { signal } from '@preact/signals'
import type { ComponentType, FunctionComponent, VNode } from 'preact'
import { useLayoutEffect } from 'preact/hooks'
import { useStrings } from '../app/index.ts'
import { Button } from './button.tsx'
import { Notice, Spinner } from './feedback.tsx'
import { strings } from './strings.ts'

/** A component whose code is fetched when it is first shown. An `optional` one is left out if that fails. */
export function lazy<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  { optional = false, page = false } = {},
): FunctionComponent<Props> {
  const loaded = signal<ComponentType<Props> | 'failed' | null>(null)
  return function Lazy(props: Props): VNode | null {
    useLayoutEffect(() => {
      load().then(
        (component) => (loaded.value = component),
        () => (loaded.value = 'failed'),
      )
    }, [])
    const Component = loaded.value
    if (Component === 'failed') return optional ? null : <NotLoaded />
    if (!Component) return page ? <Spinner /> : null
    return <Component {...props} />
  }
}

/** A whole screen, which would be blank on a slow network while its code comes. */
export const lazyPage = <Props extends object>(load: () => Promise<ComponentType<Props>>): FunctionComponent<Props> =>
  lazy(load, { page: true })

function NotLoaded(): VNode {
  const t = useStrings(strings)
  return (
    <Notice tone="warning" actions={<Button onClick={() => location.reload()}>{t.reload}</Button>}>
      {t.notLoaded}
    </Notice>
  )
}
