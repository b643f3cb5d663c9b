/** What the MCP SDK's client needs to sign in: a memory. `sentTo` is the page that it would open in a browser. */
export function oauthProvider(redirectUrl, name = 'Cloud agent') {
  const kept = {}
  const provider = {
    redirectUrl,
    sentTo: undefined,
    clientMetadata: { client_name: name, redirect_uris: [redirectUrl] },
    redirectToAuthorization: (url) => void Object.assign(provider, { sentTo: url }),
  }
  for (const key of ['clientInformation', 'tokens', 'codeVerifier', 'discoveryState']) {
    provider[key] = () => kept[key]
    provider[`save${key[0].toUpperCase()}${key.slice(1)}`] = (value) => void Object.assign(kept, { [key]: value })
  }
  return provider
}
