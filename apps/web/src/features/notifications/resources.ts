import type { Reply, SavedNotificationSettings } from '@beckon/contract'
import { type Resource, useResource } from '../../app/index.ts'

type Channels = Resource<Reply<'GET /channels'>>

export function useChannels(team?: string): Channels {
  return useResource((api) => api.call('GET /channels', { query: { team } }), {
    keys: [team],
    reloadOn: ({ type }) => type === 'channels' || type === 'settings',
  })
}

export function useNotificationSettings(): Resource<SavedNotificationSettings> {
  return useResource((api) => api.call('GET /notifications/settings'), { reloadOn: ({ type }) => type === 'channels' })
}
