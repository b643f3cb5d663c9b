/**
 * JSON in localStorage, which is written at once and so survives a page that is closed mid-word.
 * Keys that start with `device.` outlive a sign-out. All others are private, and are cleared then.
 */
export type SmallStorage = {
  get<Value>(key: string): Value | null
  /** Null removes the key. False if the browser refused: its storage is full or turned off. */
  set(key: string, value: unknown): boolean
  keys(prefix: string): string[]
}

const namespace = 'beckon.'

export function createSmallStorage(): SmallStorage {
  return {
    get: (key) => attempt(() => JSON.parse(localStorage.getItem(namespace + key) ?? 'null'), null),
    set: (key, value) =>
      attempt(() => {
        if (value === null) localStorage.removeItem(namespace + key)
        else localStorage.setItem(namespace + key, JSON.stringify(value))
        return true
      }, false),
    keys: (prefix) =>
      attempt(() => Object.keys(localStorage), [])
        .filter((key) => key.startsWith(namespace + prefix))
        .map((key) => key.slice(namespace.length)),
  }
}

function attempt<Result>(action: () => Result, fallback: Result): Result {
  try {
    return action()
  } catch {
    return fallback
  }
}
