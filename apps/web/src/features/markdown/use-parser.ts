import { isProse } from '@beckon/markdown/prose'
import { signal } from '@preact/signals'
import { useLayoutEffect } from 'preact/hooks'

type Parser = typeof import('./parser.ts')

const parser = signal<Parser | 'loading' | 'failed'>('loading')

/** The parser is a quarter of the app's script, so it is fetched only once something needs it. */
export function useParser(needed = true): Parser | 'loading' | 'failed' {
  useLayoutEffect(() => {
    if (!needed) return
    import('./parser.ts').then(
      (loaded) => (parser.value = loaded),
      () => (parser.value = 'failed'),
    )
  }, [needed])
  return parser.value
}

/** Whether a message can take its shape now, so that what is put below it will not be pushed down by the parser. */
export function useCanShow(message: string): boolean {
  const needed = !isProse(message)
  return useParser(needed) !== 'loading' || !needed
}
