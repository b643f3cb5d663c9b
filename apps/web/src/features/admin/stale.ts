import type { RelayEvent } from '@beckon/contract'

/** Whatever an admin sees changes with an entry in the audit log. An admin command announces none, so a ping counts too. */
export const adminViewIsStale = ({ type }: RelayEvent): boolean => type === 'audit' || type === 'ping'
