import { type ReadonlySignal, signal } from '@preact/signals'

type Address = {
  path: string
  query: URLSearchParams
  /** The fragment, without its `#`. */
  hash: string
}

export type Router = {
  address: ReadonlySignal<Address>
  go(to: string, options?: { replace?: boolean }): void
  /** Take this before a request. It gives a `go` that does nothing if the person is on another screen by then. */
  fromHere(): Router['go']
}

/** Also takes over clicks on plain links to the app's own pages, so there is no Link component. */
export function createRouter(): Router {
  const read = (): Address => ({
    path: location.pathname.replace(/(.)\/+$/, '$1'),
    query: new URLSearchParams(location.search),
    hash: location.hash.slice(1),
  })
  const address = signal(read())
  const sync = (): void => {
    address.value = read()
  }

  function go(to: string, { replace = false } = {}): void {
    const same = new URL(to, location.href).href === location.href
    history[replace || same ? 'replaceState' : 'pushState'](null, '', to)
    sync()
  }

  function fromHere(): Router['go'] {
    const { path } = address.peek()
    return (to, options) => {
      if (address.peek().path === path) go(to, options)
    }
  }

  addEventListener('popstate', sync)
  addEventListener('click', (event) => {
    const link = event.target instanceof Element ? event.target.closest('a') : null
    if (!link || event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return
    if (link.origin !== location.origin || link.target || link.hasAttribute('download')) return
    if (link.protocol === 'blob:' || link.pathname.startsWith('/api/')) return
    event.preventDefault()
    go(link.href)
  })
  return { address, go, fromHere }
}

/** Whether only the relay's own machine can open this URL. */
export function isLoopback(url: string): boolean {
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname)
}
