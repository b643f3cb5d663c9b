import { clear, createStore, del, get, set } from 'idb-keyval'

/**
 * JSON in localStorage, which is written at once and so survives a page that is closed mid-word.
 * Keys that start with `device.` outlive a sign-out. All others are private, and are cleared then.
 */
export type SmallStorage = {
  get<Value>(key: string): Value | null
  /** Null removes the key. False if the browser refused: its storage is full or turned off. */
  set(key: string, value: unknown): boolean
  keys(prefix: string): string[]
  /** Hears when another tab changes or removes the key. */
  watch(key: string, listener: () => void): void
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
    watch: (key, listener) =>
      addEventListener('storage', (event) => (event.key === null || event.key === namespace + key) && listener()),
  }
}

function attempt<Result>(action: () => Result, fallback: Result): Result {
  try {
    return action()
  } catch {
    return fallback
  }
}

/** IndexedDB, for images and cached questions. All of it is private. */
type LargeStorage = {
  get<Value>(key: string): Promise<Value | null>
  set(key: string, value: unknown): Promise<boolean>
}

export type Storage = { small: SmallStorage; large: LargeStorage; clearPrivate(): Promise<void> }

export function createStorage(): Storage {
  const small = createSmallStorage()
  const open = () => createStore('beckon', 'private')
  let store = open()
  /** iOS drops the connection while the app is suspended, so a failure gets one more try on a new one. */
  async function withStore<Result>(action: () => Promise<Result>, fallback: Result): Promise<Result> {
    for (let tries = 0; tries < 2; tries++) {
      try {
        return await action()
      } catch {
        store = open()
      }
    }
    return fallback
  }

  return {
    small,
    large: {
      get: (key) => withStore(async () => (await get(key, store)) ?? null, null),
      set: (key, value) =>
        withStore(() => (value === null ? del(key, store) : set(key, value, store)).then(() => true), false),
    },
    clearPrivate() {
      for (const key of small.keys('')) if (!key.startsWith('device.')) small.set(key, null)
      return withStore(() => clear(store), undefined)
    },
  }
}
