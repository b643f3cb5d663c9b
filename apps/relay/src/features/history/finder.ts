/** Where each term first occurs in a text, or -1. */
export type Finder = (text: string) => number[]

type State = {
  next: Map<number, State>
  /** The longest proper suffix of this state's text that also begins a term. */
  fallback?: State
  /** The indexes of the terms that end here. */
  ends: number[]
}

/**
 * Aho-Corasick, which reads a text once whatever the terms. `indexOf` reads it once for each, and on repetitive text
 * compares much of a long term at every place, so one search could hold the relay for seconds.
 */
export function createFinder(terms: string[]): Finder {
  const root: State = { next: new Map(), ends: [] }
  for (const [index, term] of terms.entries()) {
    let state = root
    for (let at = 0; at < term.length; at++) {
      const next = state.next.get(term.charCodeAt(at)) ?? { next: new Map(), ends: [] }
      state.next.set(term.charCodeAt(at), next)
      state = next
    }
    state.ends.push(index)
  }

  function step(from: State | undefined, code: number): State {
    for (let state = from; state; state = state.fallback) {
      const next = state.next.get(code)
      if (next) return next
    }
    return root
  }

  const byDepth = [root]
  for (const state of byDepth) {
    for (const [code, next] of state.next) {
      next.fallback = step(state.fallback, code)
      next.ends.push(...next.fallback.ends)
      byDepth.push(next)
    }
  }

  return (text) => {
    const places = terms.map(() => -1)
    const reached = new Set<State>()
    let missing = terms.length
    let state = root
    for (let at = 0; at < text.length && missing > 0; at++) {
      state = step(state, text.charCodeAt(at))
      if (state.ends.length === 0 || reached.has(state)) continue
      reached.add(state)
      for (const index of state.ends.filter((each) => places[each] === -1)) {
        places[index] = at + 1 - (terms[index]?.length ?? 0)
        missing--
      }
    }
    return places
  }
}
