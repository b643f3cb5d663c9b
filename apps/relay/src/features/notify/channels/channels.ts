import { isDeepStrictEqual } from 'node:util'
import {
  AnsweringOff,
  type Channel,
  type ChannelAddress,
  ChannelConfig,
  type ChannelOptions,
  type PushSubscription,
  parseWebUrl,
} from '@beckon/contract'
import type { Tx } from '../../../db/index.ts'
import { accessChanged, announce } from '../../../platform/announce.ts'
import { notFound, RelayError } from '../../../platform/errors.ts'
import { hashSecret, newId } from '../../../platform/ids.ts'
import type { Rejection } from './destination.ts'
import { explainFailure, invalidChannel, type Reader } from './failures.ts'
import { destinationOf } from './kinds/index.ts'
import * as store from './store.ts'

type Addition = {
  ownerId: string
  channel: ChannelConfig
  now: number
  sessionId?: string
  origin?: string
  botId?: string
  /** In place of the service's name. */
  defaultLabel?: string
  /** How many channels the owner may have. Any that they have beyond it are kept. */
  limit?: number
}

const untested = { state: 'untested', dropped: false, failure: null, pollFailure: null, lastAttemptAt: null } as const

const addressOf = (channel: ChannelConfig): string => hashSecret(`${channel.kind} ${destinationOf(channel).identity}`)

export function viewChannel(row: store.ChannelRow, { language, sessionId }: Reader): Channel {
  const { service, url, options, form = {}, answersByDefault } = destinationOf(row.config)
  const failure = row.failure ?? row.pollFailure
  return {
    id: row.id,
    kind: row.config.kind,
    label: row.label,
    service,
    host: url.host,
    options: answersByDefault === undefined ? options : { ...options, answerLinks: row.answering === 'on' },
    answeringOff: AnsweringOff.safeParse(row.answering).data,
    form,
    current: row.sessionId === sessionId,
    state: failure ? 'failing' : row.state,
    dropped: row.dropped,
    problem: failure && explainFailure(failure, language),
    lastAttemptAt: row.lastAttemptAt,
    createdAt: row.createdAt,
  }
}

export async function listChannels(tx: Tx, ownerId: string, reader: Reader = { language: 'en' }): Promise<Channel[]> {
  return (await store.channelsOf(tx, ownerId)).map((row) => viewChannel(row, reader))
}

/** Whether the relay may reach the destination is not checked here, but at each sending. */
export async function addChannel(tx: Tx, addition: Addition): Promise<store.ChannelRow> {
  const { ownerId, now, origin, botId, limit = Number.POSITIVE_INFINITY } = addition
  const { answerLinks, ...channel } = { answerLinks: undefined, ...addition.channel }
  // Pairing a chat, even again, is asking to answer in it. A shared channel speaks for nobody.
  const chosen = 'team' in channel && channel.team ? false : channel.kind === 'telegram' || answerLinks
  const address = addressOf(channel)
  const sessionId = channel.kind === 'webpush' ? addition.sessionId : null
  await store.lockChannels(tx, ownerId)
  const existing = await store.findByAddress(tx, ownerId, address)
  const label = channel.label?.trim() || existing?.label || addition.defaultLabel || destinationOf(channel).service
  if (existing) {
    const config = addedAgain(existing.config, channel)
    const health = channel.kind === 'webpush' || !isDeepStrictEqual(config, existing.config) ? untested : {}
    return reconfigure(tx, existing, { config, label, sessionId, origin, botId, ...health }, { chosen, now })
  }
  if ((await store.countChannels(tx, ownerId)) >= limit) throw invalidChannel('too_many')
  announce(tx, ownerId, { type: 'channels' })
  const row = { id: newId(now), ownerId, sessionId, botId, address, label, origin, createdAt: now, config: channel }
  return store.insertChannel(tx, { ...row, ...untested, answering: answeringAfter(undefined, channel, chosen) })
}

const named = (fields: object): object =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== ''))

/** What is left out or blank stays as it was. Bark's options are named through its destination, since a URL can hold them. */
function addedAgain(stored: ChannelConfig, given: ChannelConfig): ChannelConfig {
  // An ntfy token that stayed would win over a new password.
  const signsIn = given.kind === 'ntfy' && (given.token || given.password || parseWebUrl(given.url)?.password)
  const replaced = signsIn ? ['key', 'token', 'username', 'password'] : ['key']
  const kept = Object.fromEntries(Object.entries(stored).filter(([name]) => !replaced.includes(name)))
  const options = { ...named(destinationOf(stored).options), ...named(destinationOf(given).options) }
  return ChannelConfig.parse({ ...kept, ...named(given), ...options })
}

/** A user manages their own channels, and those of the teams that they own. */
export async function requireManager(tx: Tx, userId: string, ownerId: string, what: string): Promise<void> {
  if (ownerId === userId) return
  const membership = await store.findMembership(tx, ownerId, userId)
  if (!membership) throw notFound(what)
  if (!membership.owner) throw new RelayError('forbidden', "Only the team's owners can manage its channels.")
}

export async function requireChannel(tx: Tx, userId: string, id: string): Promise<store.ChannelRow> {
  const row = await store.findChannel(tx, id)
  if (!row) throw notFound('channel')
  await requireManager(tx, userId, row.ownerId, 'channel')
  return row
}

async function update(tx: Tx, row: store.ChannelRow, changes: Partial<store.ChannelRow>): Promise<store.ChannelRow> {
  const updated = await store.updateChannel(tx, row.id, changes)
  if (!updated) throw notFound('channel')
  announce(tx, row.ownerId, { type: 'channels' })
  return updated
}

/**
 * `chosen` is the value that the user has just given `answerLinks`, if any. After a sign-out, only that turns answering
 * back on.
 */
function answeringAfter(
  before: store.ChannelRow | undefined,
  config: ChannelConfig,
  chosen: boolean | undefined,
): store.ChannelRow['answering'] {
  const { answersByDefault } = destinationOf(config)
  if (answersByDefault === undefined) return null
  if (chosen !== undefined) return chosen ? 'on' : 'off'
  const answering = before?.answering ?? null
  if (answering === 'off' || answering === 'signed_out') return answering
  if (answersByDefault) return 'on'
  const lostEncryption = before && destinationOf(before.config).answersByDefault
  return lostEncryption ? 'unencrypted' : answering
}

/** A link that was sent to another address, or before answering was last turned on, never opens again. */
function reconfigure(
  tx: Tx,
  row: store.ChannelRow,
  changes: Partial<store.ChannelRow> & { config: ChannelConfig },
  { chosen, now }: { chosen?: boolean | undefined; now: number },
): Promise<store.ChannelRow> {
  const address = addressOf(changes.config)
  const answering = answeringAfter(row, changes.config, chosen)
  // Written only if it changes, so that this cannot undo a sign-out that has committed since the row was read.
  const switched = answering !== row.answering && { answering }
  const endsLinks = (switched || address !== row.address) && { linksRevokedAt: now }
  if (endsLinks) accessChanged(tx, row.ownerId)
  return update(tx, row, { ...changes, address, ...switched, ...endsLinks })
}

export function changeChannel(
  tx: Tx,
  row: store.ChannelRow,
  { label = row.label, answerLinks: chosen, ...options }: ChannelOptions & { label?: string },
  now: number,
): Promise<store.ChannelRow> {
  const config = ChannelConfig.parse({ ...row.config, ...options })
  return reconfigure(tx, row, { label: label.trim(), config }, { chosen, now })
}

/** Replaces the address and every secret. The label, the options and what is queued stay. */
export async function correctAddress(
  tx: Tx,
  row: store.ChannelRow,
  address: ChannelAddress,
  now: number,
): Promise<store.ChannelRow> {
  if (address.kind !== row.config.kind) throw invalidChannel('other_kind')
  const config = ChannelConfig.parse({ ...destinationOf(row.config).options, ...address })
  const existing = await store.findByAddress(tx, row.ownerId, addressOf(config))
  if (existing && existing.id !== row.id) throw invalidChannel('address_taken')
  return reconfigure(tx, row, { config, ...untested }, { now })
}

/** The same subscription again keeps the channel's health, so that a dead one is not taken for a fresh one. */
export async function resubscribe(
  tx: Tx,
  row: store.ChannelRow,
  { subscription, sessionId }: { subscription: PushSubscription; sessionId: string },
): Promise<store.ChannelRow> {
  if (row.config.kind !== 'webpush') throw invalidChannel('not_web_push')
  if (JSON.stringify(row.config.subscription) === JSON.stringify(subscription) && row.sessionId === sessionId)
    return row
  const config = { ...row.config, subscription }
  const address = addressOf(config)
  await store.deleteDuplicates(tx, { ...row, address })
  return update(tx, row, { config, address, sessionId, ...untested })
}

export async function removeChannel(tx: Tx, row: store.ChannelRow): Promise<void> {
  await store.lockChannels(tx, row.ownerId)
  await store.deleteChannel(tx, row.id)
  announce(tx, row.ownerId, { type: 'channels' })
  accessChanged(tx, row.ownerId)
}

/** Gives the channel as it now is, or undefined if the outcome no longer applies to it. */
export async function recordOutcome(
  tx: Tx,
  { id, address, ownerId, failure: before, state: stateBefore }: store.ChannelRow,
  { rejection, now }: { rejection: Rejection | undefined; now: number },
): Promise<store.ChannelRow | undefined> {
  const failure = rejection ? { code: rejection.code, detail: rejection.detail } : null
  const state = failure ? 'failing' : 'working'
  const dropped = failure?.code === 'subscription_gone'
  const row = await store.storeOutcome(tx, { id, address, state, dropped, failure, lastAttemptAt: now })
  if (state !== stateBefore || failure?.code !== before?.code) announce(tx, ownerId, { type: 'channels' })
  return row
}
