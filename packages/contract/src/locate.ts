/** The language of the screen that makes a request, in which advice about channels is worded. */
export const languageHeader = 'beckon-language'

/** Holds the code of `POST /confirmations`, which shows that a passkey confirmed this request. */
export const confirmationHeader = 'beckon-confirmation'

export const apiBase = '/api/v1'

type PathValues = { params?: Record<string, string>; query?: Record<string, unknown> }

/** The method and path of a call to a route. This file loads no schema, so the app and the shim can afford it. */
export function locate(key: string, { params = {}, query = {} }: PathValues = {}): { method: string; path: string } {
  const [method = '', pattern = ''] = key.split(' ')
  const path = pattern.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(params[name] ?? ''))
  const search = new URLSearchParams()
  for (const [name, value] of Object.entries(query)) if (value != null) search.set(name, String(value))
  const suffix = search.toString()
  return { method, path: `${apiBase}${path}${suffix && `?${suffix}`}` }
}
