import { parseLight } from '@beckon/markdown/light'
import { signal } from '@preact/signals'
import { useLayoutEffect, useMemo } from 'preact/hooks'

type Fetched<Module> = Module | 'loading' | 'failed'

/** Makes a hook that gives a module, which is fetched once it is `needed`. */
function onDemand<Module>(load: () => Promise<Module>): (needed?: boolean) => Fetched<Module> {
  const fetched = signal<Fetched<Module>>('loading')
  return function useModule(needed = true) {
    useLayoutEffect(() => {
      if (!needed) return
      load().then(
        (module) => (fetched.value = module),
        () => (fetched.value = 'failed'),
      )
    }, [needed])
    return fetched.value
  }
}

export const useParser = onDemand(() => import('@beckon/markdown/parser'))
export const useRichLeaf = onDemand(async () => (await import('./rich-leaf.tsx')).RichLeaf)

/** Whether a message can take its shape now, so that what is put below it is not pushed down a moment later. */
export function useCanShow(message: string): boolean {
  const marked = useMemo(() => !parseLight(message), [message])
  const fenced = /```|~~~/.test(message)
  const [parser, leaf] = [useParser(marked), useRichLeaf(fenced)]
  return !(marked && parser === 'loading') && !(fenced && leaf === 'loading')
}
