import { clear, createStore, del, get, set } from 'idb-keyval'
import { createSmallStorage, type SmallStorage } from './small-storage.ts'

/** IndexedDB, for images and cached questions. All of it is private. */
export type LargeStorage = {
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
