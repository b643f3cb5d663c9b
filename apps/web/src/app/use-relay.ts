// How a screen reads from the relay, and how it acts on it.
import type { RelayEvent } from '@beckon/contract'
import { locate } from '@beckon/contract/locate'
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Api } from './api.ts'
import { useApp, useErrorText } from './app.ts'
import { oneAtATime } from './one-at-a-time.ts'

export type Resource<Data> = {
  /** Undefined until the first load. It stays through reloads, failed ones too. */
  data: Data | undefined
  /** Why the latest load failed. */
  error: unknown
  reload(): Promise<void>
  set(data: Data): void
}

type ResourceOptions = {
  /** When one of these changes, the data is dropped and loaded anew. */
  keys?: unknown[]
  /** The events that make it stale. A `resync` always does. */
  reloadOn?: (event: RelayEvent) => boolean
}

export function useResource<Data>(
  load: (api: Api) => Promise<Data>,
  { keys = [], reloadOn }: ResourceOptions = {},
): Resource<Data> {
  const { api, live } = useApp()
  const latest = useRef({ load, reloadOn })
  latest.current = { load, reloadOn }
  const [, setRenders] = useState(0)

  const resource = useMemo(() => {
    const change = (fields: Partial<Resource<Data>>): void => {
      Object.assign(made, fields)
      setRenders((count) => count + 1)
    }
    let sets = 0
    /** A read that began before a `set` may be older than it, so it is made again. */
    async function read(): Promise<void> {
      const before = sets
      const fields = await latest.current.load(api).then(
        (data) => ({ data, error: undefined }),
        (error) => ({ error }),
      )
      return before === sets ? change(fields) : read()
    }
    const made: Resource<Data> = {
      data: undefined,
      error: undefined,
      set(data) {
        sets++
        change({ data, error: undefined })
      },
      reload: oneAtATime(read),
    }
    return made
  }, keys)

  useEffect(() => {
    void resource.reload()
    return live.subscribe((event) => {
      if (event.type === 'resync' || latest.current.reloadOn?.(event)) void resource.reload()
    })
  }, [resource, live])

  return { ...resource }
}

export type Action<Arguments extends unknown[]> = {
  /** Never fails, and does nothing while an earlier run is under way. */
  run(...args: Arguments): Promise<void>
  busy: boolean
  /** Why the latest run failed, in the user's language. */
  error: string | null
}

type ActionOptions = {
  /** The caller shows the failure. It is a toast otherwise, and once the caller has gone. */
  inline?: boolean
  /** Follows a success, unless the caller has gone. So a dialog that was closed meanwhile does not close the next. */
  onDone?(): void
}

/** Something the user does that may fail. */
export function useAction<Arguments extends unknown[]>(
  perform: (...args: Arguments) => Promise<unknown>,
  { inline = false, onDone }: ActionOptions = {},
): Action<Arguments> {
  const { toast } = useApp()
  const errorText = useErrorText()
  const running = useRef(false)
  const [state, setState] = useState<{ busy: boolean; error: string | null }>({ busy: false, error: null })
  const gone = useRef(false)
  useLayoutEffect(
    () => () => {
      gone.current = true
    },
    [],
  )

  async function run(...args: Arguments): Promise<void> {
    if (running.current) return
    running.current = true
    setState({ busy: true, error: null })
    let error: string | null = null
    try {
      await perform(...args)
      if (!gone.current) onDone?.()
    } catch (cause) {
      error = errorText(cause)
      if (!inline || gone.current) toast(error, { tone: 'danger' })
    }
    running.current = false
    setState({ busy: false, error })
  }
  return { ...state, run }
}

/** An attachment's address for an `img`. An answer link must fetch the bytes itself, so it is undefined at first. */
export function useAttachmentUrl(id: string): string | undefined {
  const { api } = useApp()
  const [fetched, setFetched] = useState<string>()
  const direct = locate('GET /attachments/:id', { params: { id } }).path

  useEffect(() => {
    if (!api.byLink) return
    const reader = new FileReader()
    // A data URL has no origin. An SVG behind a blob URL, once opened in a tab, would share the app's.
    reader.onload = () => setFetched(String(reader.result))
    api.download('GET /attachments/:id', { params: { id } }).then(
      (blob) => reader.readAsDataURL(blob),
      () => setFetched(direct),
    )
    return () => {
      reader.onload = null
    }
  }, [api, id, direct])

  return api.byLink ? fetched : direct
}
