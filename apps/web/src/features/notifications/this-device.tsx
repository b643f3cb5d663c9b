import './notifications.css'
import type { Channel } from '@beckon/contract'
import { Bell, BellRing } from 'lucide'
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction, useApp, useStrings } from '../../app/index.ts'
import { Badge, Button, List, Notice, Row, Section } from '../../ui/index.ts'
import { strings } from './strings.ts'
import { isIos, ownChannel, type PushObstacle, pushObstacle, resyncPush, turnOnPush } from './subscription.ts'

type Props = { channels: Channel[]; pushKey: string; onChange(): Promise<void> }

export function ThisDevice(props: Props): VNode {
  return (
    <Section title={useStrings(strings).thisDevice}>
      <PushSwitch {...props} />
    </Section>
  )
}

/** Turns push on in this browser, or gives the steps that must come first. */
export function PushSwitch({ channels, pushKey, onChange }: Props): VNode {
  const t = useStrings(strings)
  const app = useApp()
  const [outcome, setOutcome] = useState<'on' | 'not_allowed' | 'no_service'>()
  const channel = ownChannel(channels)
  const obstacle = pushObstacle()
  const on = channel && !channel.dropped && !obstacle && Notification.permission === 'granted'

  const turnOn = useAction(async () => {
    if (!channel) setOutcome(await turnOnPush(app, pushKey))
    else await Notification.requestPermission().then(() => resyncPush(app))
    await onChange()
  })

  return (
    <>
      {obstacle ? (
        <Steps obstacle={obstacle} />
      ) : (
        <List>
          <Row icon={on ? BellRing : Bell} title={t.push} detail={on ? t.pushOnHelp : t.pushOffHelp}>
            {on ? (
              <Badge tone="success">{t.on}</Badge>
            ) : (
              <Button variant="primary" busy={turnOn.busy} onClick={turnOn.run}>
                {t.turnOn}
              </Button>
            )}
          </Row>
        </List>
      )}
      {!on && !obstacle && outcome && outcome !== 'on' && <Notice tone="warning">{t.outcomes[outcome]}</Notice>}
    </>
  )
}

function Steps({ obstacle }: { obstacle: PushObstacle }): VNode {
  const { obstacles } = useStrings(strings)
  const { title, steps } = obstacles[obstacle === 'denied' && isIos() ? 'deniedOnIos' : obstacle]
  return (
    <Notice tone={obstacle === 'install' ? 'accent' : 'warning'} title={title}>
      <ol class="push-steps">
        {steps.map((step) => (
          <li key={step}>{step}</li>
        ))}
      </ol>
    </Notice>
  )
}
