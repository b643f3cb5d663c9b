import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { failedWith, useApp, useResource, useStrings } from '../../app/index.ts'
import { List, Loaded, SwitchRow } from '../../ui/index.ts'
import { strings } from './strings.ts'

/** Bark, ntfy and Telegram belong to no sign-in, so a lost phone goes on getting questions until its channel is removed. */
export function usePhoneChannels(): { offer: VNode; removeChosen(): Promise<void> } {
  const t = useStrings(strings)
  const { api } = useApp()
  const [chosen, setChosen] = useState<string[]>([])
  const channels = useResource(async () =>
    (await api.call('GET /channels')).items.filter(({ kind, paired }) => paired || kind === 'bark' || kind === 'ntfy'),
  )
  const offer = (
    <Loaded resource={channels}>
      {(items) => (
        <>
          {items.length > 0 && <p>{t.phoneChannels}</p>}
          {items.length > 0 && (
            <List>
              {items.map(({ id, label, service, host }) => (
                <SwitchRow
                  key={id}
                  label={t.removeChannel(label)}
                  hint={label === service ? host : `${service} · ${host}`}
                  value={chosen.includes(id)}
                  onValue={(on) => setChosen(on ? [...chosen, id] : chosen.filter((other) => other !== id))}
                />
              ))}
            </List>
          )}
        </>
      )}
    </Loaded>
  )

  async function removeChosen(): Promise<void> {
    for (const id of chosen) await api.call('DELETE /channels/:id', { params: { id } }).catch(unlessGone)
  }
  return { offer, removeChosen }
}

/** For a removal that another tab, or an earlier try, has already made. */
export function unlessGone(error: unknown): void {
  if (!failedWith(error, 'not_found')) throw error
}
