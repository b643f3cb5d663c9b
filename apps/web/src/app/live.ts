import type { RelayEvent } from '@beckon/contract'
import { pingSeconds } from '@beckon/contract/events'
import { locate } from '@beckon/contract/locate'

export type Live = {
  /** Gives the function that stops listening. While the stream is down, a `resync` comes every few seconds. */
  subscribe(listener: (event: RelayEvent) => void): () => void
  /** Keeps the stream open until the returned function is called. */
  connect(): () => void
  /** The relay has answered a request. */
  heard(): void
}

const eventTypes: Record<RelayEvent['type'], true> = {
  hello: true,
  ping: true,
  question: true,
  run: true,
  update: true,
  reports: true,
  machines: true,
  launch: true,
  deliveries: true,
  channels: true,
  settings: true,
  audit: true,
  resync: true,
}

const pollMs = 4000
const hiddenPollMs = 30_000
const silenceMs = (pingSeconds + 5) * 1000
/** By then a ping is overdue, and the requests that followed have had some seconds to be answered. */
const lostMs = silenceMs + 5000

/** A network that drops packets fails no request for a long time, so `onLost` is called when nothing is heard. */
export function createLive(onLost: () => void): Live {
  const listeners = new Set<(event: RelayEvent) => void>()
  let isConnected = false
  let lostTimer: ReturnType<typeof setTimeout> | undefined
  function heard(): void {
    clearTimeout(lostTimer)
    if (isConnected && !document.hidden) lostTimer = setTimeout(onLost, lostMs)
  }
  document.addEventListener('visibilitychange', heard)
  return {
    subscribe(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
    connect() {
      isConnected = true
      heard()
      const stop = keepStream(heard, (event) => {
        for (const listener of [...listeners]) listener(event)
      })
      return () => {
        isConnected = false
        clearTimeout(lostTimer)
        stop()
      }
    },
    heard,
  }
}

/**
 * One timer is both the watchdog and the fallback. Each event pushes it back; when it fires, the stream is dead or
 * held up by a proxy, so everything is read again and a new stream is tried.
 */
function keepStream(heard: () => void, emit: (event: RelayEvent) => void): () => void {
  const stop = new AbortController()
  const tabs = new BroadcastChannel('beckon.stream')
  let source: EventSource | undefined
  let timer: ReturnType<typeof setTimeout> | undefined

  function recoverIn(ms: number): void {
    clearTimeout(timer)
    timer = setTimeout(recover, ms)
  }
  function recover(): void {
    open()
    emit({ type: 'resync' })
  }
  function open(): void {
    source?.close()
    const opened = new EventSource(locate('GET /events').path)
    source = opened
    recoverIn(document.hidden ? hiddenPollMs : pollMs)
    for (const type of Object.keys(eventTypes)) opened.addEventListener(type, receive)
    opened.onerror = () => {
      opened.close()
      recoverIn(pollMs * (0.25 + Math.random() / 2))
    }
  }
  function receive({ data }: MessageEvent<string>): void {
    const event: RelayEvent = JSON.parse(data)
    heard()
    recoverIn(silenceMs)
    emit(event)
    if (event.type !== 'hello') return
    // Whatever changed before the stream began was never announced on it.
    emit({ type: 'resync' })
    tabs.postMessage(null)
  }

  // HTTP/1.1 gives all tabs six connections between them, so a hidden tab leaves the stream to the newest one.
  tabs.onmessage = () => {
    if (!document.hidden) return
    source?.close()
    recoverIn(hiddenPollMs)
  }
  // A stream can be dead after backgrounding and still report itself open, so its state is never asked.
  const wake = (): void => {
    if (!document.hidden) recover()
  }
  document.addEventListener('visibilitychange', wake, stop)
  addEventListener('pageshow', (event) => event.persisted && wake(), stop)
  addEventListener('online', recover, stop)
  addEventListener('offline', recover, stop)
  open()

  return () => {
    stop.abort()
    tabs.close()
    source?.close()
    clearTimeout(timer)
  }
}
