// Where this tab was when it left for the sign-on provider, which may be an invitation.
const key = 'beckon.signOnFrom'

export function leaveForProvider(url: string, returnTo = location.href): void {
  sessionStorage.setItem(key, returnTo)
  location.assign(url)
}

export const returnAddress = (): URL => new URL(sessionStorage.getItem(key) ?? '/', location.href)

export const forgetReturnAddress = (): void => sessionStorage.removeItem(key)
