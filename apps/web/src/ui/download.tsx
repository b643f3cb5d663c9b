// Saving a file. A download would cover the installed app on iOS until it is force-quit, so there the file is shared.
import type { RouteInput } from '@beckon/contract'
import { locate } from '@beckon/contract/locate'
import type { IconNode } from 'lucide'
import type { ComponentChildren, VNode } from 'preact'
import { type Action, isInstalledOnIos, useAction, useApp, useErrorText, useStrings } from '../app/index.ts'
import { Button, LinkButton } from './button.tsx'
import { copyText } from './copy.tsx'
import { strings } from './strings.ts'

export function useSaveFile(load: () => Promise<File>): Action<[]> {
  const t = useStrings(strings)
  const errorText = useErrorText()
  const { confirm } = useApp()

  async function saveOnIos(): Promise<void> {
    // Plain HTTP has no share sheet.
    if (!('share' in navigator)) return sendToSafari()
    let file: File
    try {
      file = await load()
    } catch (error) {
      // A toast could not be seen behind the dialog of an export.
      if (await confirm({ title: t.notDownloaded, body: errorText(error), action: t.retry })) await saveOnIos()
      return
    }
    if (!navigator.canShare({ files: [file] })) return sendToSafari()
    if (await share(file)) return
    // The sheet opens only just after a tap, which a slow download outlasts.
    if (!(await confirm({ title: t.fileReady, body: file.name, action: t.saveFile }))) return
    if (!(await share(file))) await sendToSafari()
  }

  async function sendToSafari(): Promise<void> {
    const { href } = location
    if (await confirm({ title: t.cannotSave, body: t.saveInSafari(href), action: t.copyAddress })) await copyText(href)
  }

  return useAction(async () => (isInstalledOnIos() ? saveOnIos() : download(await load())))
}

/** Whether the sheet opened. The person may then have closed it. */
const share = (file: File): Promise<boolean> =>
  navigator.share({ files: [file] }).then(
    () => true,
    ({ name }: Error) => name === 'AbortError',
  )

function download(file: File): void {
  // A blob's address shares the app's origin, so it must never be of a type that a browser shows.
  const href = URL.createObjectURL(new Blob([file], { type: 'application/octet-stream' }))
  Object.assign(document.createElement('a'), { href, download: file.name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

type Export = 'GET /me/export' | 'GET /audit/export' | `GET /history/export.${'json' | 'csv'}`
type ExportButtonProps<Key extends Export> = {
  route: Key
  input: RouteInput<Key>
  icon?: IconNode
  children: ComponentChildren
}

/** A plain link wherever one is safe, since the browser then streams a large export to disk. */
export function ExportButton<Key extends Export>({ route, input, ...look }: ExportButtonProps<Key>): VNode {
  const { api } = useApp()
  // The props tie the input to its route, which the compiler cannot follow through a type parameter.
  const values = input as Record<never, never>
  const save = useSaveFile(() => api.download<Export>(route, values))
  if (isInstalledOnIos()) return <Button {...look} busy={save.busy} onClick={() => save.run()} />
  return <LinkButton {...look} href={locate(route, values).path} download="" />
}
