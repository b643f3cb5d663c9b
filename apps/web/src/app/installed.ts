/** Whether this is the app on an iPhone's or iPad's Home Screen. Safari on a Mac has the flag too, but no touch screen. */
export const isInstalledOnIos = (): boolean =>
  'standalone' in navigator && navigator.standalone === true && navigator.maxTouchPoints > 0
