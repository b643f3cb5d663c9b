// A control that decides ignores presses for a moment after it appears, moves or comes to mean something else. So a
// press that was meant for what was there before, such as the second tap of a double tap, decides nothing.
//
// Mark such a control with `data-decides`, or a `Button` with `decides`. The value names what it decides about, where
// that can change while the control stays. It looks the same meanwhile, so nothing flickers, but it is `aria-disabled`.

/** Longer than the gap of a double tap, and shorter than it takes to read a question. */
const holdMs = 500
/** After a smaller move, a finger is still on what it aimed at. */
const movePx = 8
/** A frozen screen shows nothing, so a slow frame counts for no more than this. */
const longestFrameMs = 100
const selector = '[data-decides]'

type Point = { x: number; y: number }
/** Scrolling changes only one of the two: `screen` for most controls, and `page` for one that sticks to an edge. */
type Position = { screen: Point; page: Point }
/** A new control is held against keys too. One that moved is held only against pointers, since keys do not aim. */
type Watched = { subject: string | undefined; position?: Position; newMs: number; movedMs: number }

const apart = (a: Point, b: Point): boolean => Math.hypot(a.x - b.x, a.y - b.y) > movePx

function positionOf(control: HTMLElement): Position | undefined {
  const { x, y, width, height } = (control.closest('label') ?? control).getBoundingClientRect()
  if (width === 0) return undefined
  const screen = { x: x + width / 2, y: y + height / 2 }
  const page = { ...screen }
  for (let box = control.parentElement; box; box = box.parentElement) {
    page.x += box.scrollLeft
    page.y += box.scrollTop
  }
  return { screen, page }
}

function controlOf({ target }: Event): HTMLElement | undefined {
  if (!(target instanceof Element)) return undefined
  return (target.closest('label')?.control ?? target).closest<HTMLElement>(selector) ?? undefined
}

/** Watches every marked control, for as long as the page lives. */
export function guardDecisions(): void {
  const watched = new Map<HTMLElement, Watched>()
  let dialogs = 0
  let frameWanted = false
  let lastFrameAt: number | undefined
  /** Someone who scrolls sees where things go. A scroll that a click brought about is a move like any other. */
  let justClicked = false
  let keyRepeats = false
  /** The control that was held when the pointer went down on it, however long that press then lasts. */
  let pressedEarly: HTMLElement | undefined

  const isHeld = (state: Watched | undefined): boolean => !state || state.newMs > 0 || state.movedMs > 0

  function announce(): void {
    for (const [control, state] of watched) {
      if (!isHeld(state)) control.removeAttribute('aria-disabled')
      else if (!control.hasAttribute('aria-disabled')) control.setAttribute('aria-disabled', 'true')
    }
  }

  function findControls(): void {
    // What a dialog covered appears when it closes.
    const open = document.querySelectorAll('dialog[open]').length
    if (open < dialogs) watched.clear()
    dialogs = open
    for (const control of watched.keys()) if (!control.isConnected) watched.delete(control)
    for (const control of document.querySelectorAll<HTMLElement>(selector)) {
      const subject = control.dataset.decides
      if (watched.get(control)?.subject !== subject) watched.set(control, { subject, newMs: holdMs, movedMs: 0 })
    }
    announce()
    wantFrame()
  }

  function measure(control: HTMLElement, state: Watched): void {
    const before = state.position
    const position = positionOf(control)
    if (!before || !position) {
      state.position = position
      state.newMs = holdMs
      return
    }
    const onScreen = apart(before.screen, position.screen)
    const onPage = apart(before.page, position.page)
    if (onScreen && (onPage || justClicked)) state.movedMs = holdMs
    if (onScreen || onPage) state.position = position
  }

  /** Frames follow each other only while a control is held, so a page at rest does no work. */
  function onFrame(now: number): void {
    const passed = Math.max(0, Math.min(now - (lastFrameAt ?? now), longestFrameMs))
    for (const [control, state] of watched) {
      state.newMs -= passed
      state.movedMs -= passed
      measure(control, state)
    }
    announce()
    justClicked = frameWanted = false
    const waiting = [...watched.values()].some((state) => state.position && isHeld(state))
    lastFrameAt = waiting ? now : undefined
    if (waiting) wantFrame()
  }

  function wantFrame(): void {
    if (!frameWanted) requestAnimationFrame(onFrame)
    frameWanted = true
  }

  function onPointerDown(event: PointerEvent): void {
    const control = controlOf(event)
    const state = control && watched.get(control)
    if (control && state) measure(control, state)
    pressedEarly = isHeld(state) ? control : undefined
    wantFrame()
  }

  function onClick(event: MouseEvent): void {
    const control = controlOf(event)
    const state = control && watched.get(control)
    // A key that works an option only chooses it, in plain sight, so it need not wait.
    const earlyKey = control instanceof HTMLButtonElement && (state?.newMs ?? holdMs) > 0
    const early = event.detail > 0 ? isHeld(state) || control === pressedEarly : earlyKey
    if (control && (early || keyRepeats)) {
      event.preventDefault()
      event.stopImmediatePropagation()
      return
    }
    justClicked = true
    wantFrame()
  }

  function onKeyDown({ repeat }: KeyboardEvent): void {
    keyRepeats = repeat
    // The click that a key makes comes in the same task.
    if (repeat) setTimeout(() => (keyRepeats = false))
  }

  /** Whoever writes on a screen has seen it. */
  function onInput({ target }: Event): void {
    if (!(target instanceof Element) || !target.matches('textarea, input:not([type=radio], [type=checkbox])')) return
    for (const [control, state] of watched) {
      measure(control, state)
      if (state.position) state.newMs = 0
    }
    announce()
    wantFrame()
  }

  new MutationObserver(findControls).observe(document.documentElement, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ['data-decides', 'open', 'hidden', 'class', 'style'],
  })
  addEventListener('pointerdown', onPointerDown, true)
  addEventListener('click', onClick, true)
  addEventListener('keydown', onKeyDown, true)
  addEventListener('input', onInput, true)
  addEventListener('resize', wantFrame)
  for (const type of ['scroll', 'load', 'transitionend']) document.addEventListener(type, wantFrame, true)
  // A tap on a notification brings a page forward with its controls already drawn.
  document.addEventListener('visibilitychange', () => {
    watched.clear()
    findControls()
  })
  findControls()
}
