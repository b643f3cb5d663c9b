// The lines of JSON between the plugin, inside opencode, and the `beckon hook opencode --stream` that it starts.

/** What the plugin is to do in opencode. */
export type Order =
  /** Without `startsTurn`, it only joins the messages of the turn that is under way. */
  | { type: 'note'; text: string; startsTurn: boolean }
  | { type: 'toast'; text: string }
  /** Refuses the event's tool, and the turn goes on. */
  | { type: 'deny'; reason: string }
  /** Ends the turn. With a `reason`, the event's tool is refused too. */
  | { type: 'abort'; reason?: string }
  | { type: 'permission'; reply: 'once' | 'always' | 'reject'; message?: string; abort?: boolean }
  /** Without `answers`, the questions are dismissed. */
  | { type: 'answers'; answers?: string[][] }

export type FromPlugin =
  | { type: 'event'; id: number; fields: Record<string, unknown> }
  /** opencode no longer waits for what that event may decide. */
  | { type: 'cancel'; id: number }
  | { type: 'obeyed'; orderId: number; ok: boolean }
  | { type: 'quit' }

export type ToPlugin =
  /** `id` is that of the event which it answers, if any does. */
  { type: 'order'; orderId: number; id?: number; session: string; order: Order } | { type: 'served'; id: number }
