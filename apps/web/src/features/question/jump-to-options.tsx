import { ArrowDown } from 'lucide'
import type { RefObject, VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { useStrings, watchPane } from '../../app/index.ts'
import { Button } from '../../ui/index.ts'
import { strings } from './strings.ts'

/** How much of the first option must show for it to be taken for one. */
const glimpsePx = 24

type JumpToOptionsProps = {
  count: number
  /** The pane that scrolls, whose last child is the dock. */
  body: RefObject<HTMLElement | null>
}

/** Under a long message the text box is in sight and the options are not, so it would seem that there are none. */
export function JumpToOptions({ count, body }: JumpToOptionsProps): VNode | null {
  const t = useStrings(strings)
  const [below, setBelow] = useState(false)

  useEffect(() => {
    const pane = body.current
    const [option, dock] = [pane?.querySelector('.option'), pane?.lastElementChild]
    if (!pane || !option || !dock) return
    return watchPane(pane, () =>
      setBelow(option.getBoundingClientRect().top + glimpsePx > dock.getBoundingClientRect().top),
    )
  }, [body])

  function jump(): void {
    const options = body.current?.querySelector('.options')
    options?.scrollIntoView()
    options?.querySelector('input')?.focus({ preventScroll: true })
  }

  if (!below) return null
  return (
    <Button class="jump-to-options" icon={ArrowDown} onClick={jump}>
      {t.optionCount(count)}
    </Button>
  )
}
