import './notifications.css'
import type { Channel } from '@beckon/contract'
import { AppWindow, MessageSquare, Plus, Send, Settings2, Smartphone } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useStrings } from '../../app/index.ts'
import { Badge, Button, Icon, IconButton, List, Loaded, RelativeTime, Section } from '../../ui/index.ts'
import { AddChannelDialog } from './add-channel-dialog.tsx'
import { AnsweringOff } from './answering-off.tsx'
import { channelStrings } from './channel-strings.ts'
import { AddressDialog, EditChannelDialog } from './edit-channel-dialog.tsx'
import { useChannels } from './resources.ts'
import { PairAgainDialog } from './telegram-pairing.tsx'

type Managed = { canManage: boolean; onChange(): Promise<void> }

const icons = { webpush: AppWindow, bark: Smartphone, ntfy: Smartphone, webhook: MessageSquare, telegram: Send }
const tones = { untested: 'neutral', working: 'success', failing: 'danger' } as const

export function TeamChannels({ team, canManage }: { team: string; canManage: boolean }): VNode {
  const channels = useChannels(team)
  return (
    <Loaded resource={channels}>
      {({ items }) => <ChannelSection channels={items} team={team} canManage={canManage} onChange={channels.reload} />}
    </Loaded>
  )
}

export function ChannelSection({
  channels,
  team,
  ...managed
}: Managed & { channels: Channel[]; team?: string }): VNode {
  const t = useStrings(channelStrings)
  const [adding, setAdding] = useState(false)
  const add = managed.canManage && (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      {t.add}
    </Button>
  )
  return (
    <Section
      title={team ? t.teamChannels : t.channels}
      description={team ? t.teamChannelsHelp : t.channelsHelp}
      actions={add}
    >
      {channels.length > 0 ? (
        <List>
          {channels.map((channel) => (
            <ChannelRow key={channel.id} channel={channel} shared={team !== undefined} {...managed} />
          ))}
        </List>
      ) : (
        <p class="card muted">{managed.canManage ? t.none : t.noneForMember}</p>
      )}
      {adding && (
        <AddChannelDialog {...{ team, channels }} onAdded={managed.onChange} onClose={() => setAdding(false)} />
      )}
    </Section>
  )
}

function ChannelRow({ channel, shared, canManage, onChange }: Managed & { channel: Channel; shared: boolean }): VNode {
  const t = useStrings(channelStrings)
  const { api, toast } = useApp()
  const [dialog, setDialog] = useState<'options' | 'address' | null>(null)
  const close = (): void => setDialog(null)
  const { id, kind, label, service, host, state, problem, lastAttemptAt, current, dropped } = channel

  const correct = canManage && kind !== 'webpush' ? () => setDialog('address') : undefined

  const test = useAction(async () => {
    const tested = await api.call('POST /channels/:id/test', { params: { id } })
    await onChange()
    if (tested.problem) toast(t.testFailed, { tone: 'danger' })
    else toast(t.testAccepted)
  })

  return (
    <li class="row">
      <Icon icon={icons[kind]} />
      <div class="row-text">
        <div class="cluster">
          {label} <Badge tone={tones[state]}>{t.states[state]}</Badge>
        </div>
        <p class="muted small truncate">
          {[current && t.thisBrowser, label !== service && service, !current && host].filter(Boolean).join(' · ')}
        </p>
        {lastAttemptAt !== null && (
          <p class="muted small">
            {state === 'working' ? t.lastAccepted : t.lastFailed} <RelativeTime at={lastAttemptAt} />
          </p>
        )}
      </div>
      {canManage && (
        <div class="row-end cluster">
          {!dropped && (
            <Button aria-label={t.testNamed(label)} busy={test.busy} onClick={test.run}>
              {t.test}
            </Button>
          )}
          <IconButton icon={Settings2} label={t.editNamed(label)} onClick={() => setDialog('options')} />
        </div>
      )}
      {problem && (
        <div class="channel-problem">
          <p class="small">{problem.message}</p>
          {correct && <Button onClick={correct}>{kind === 'telegram' ? t.pairAgain : t.correct}</Button>}
        </div>
      )}
      {channel.answeringOff && (
        <div class="channel-answering">
          <AnsweringOff channel={channel} onChange={onChange} />
        </div>
      )}
      {dialog === 'options' && (
        <EditChannelDialog {...{ channel, shared, onChange }} onCorrect={correct} onClose={close} />
      )}
      {dialog === 'address' && kind === 'telegram' && <PairAgainDialog onPaired={onChange} onClose={close} />}
      {dialog === 'address' && kind !== 'webpush' && kind !== 'telegram' && (
        <AddressDialog {...{ channel, kind, onChange }} onClose={close} />
      )}
    </li>
  )
}
