import './drop-target.css'
import { limits } from '@beckon/contract/limits'
import { Camera, ImagePlus, Images, ScanLine } from 'lucide'
import type { TargetedEvent, VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { randomId, useApp, useStrings } from '../../app/index.ts'
import { Dialog, Icon, IconButton, List, lazy, Row } from '../../ui/index.ts'
import { type Capture, captureScreen } from './capture-screen.ts'
import { strings } from './strings.ts'
import { useIncomingFiles } from './use-incoming-files.ts'

const Editor = lazy(async () => (await import('./editor.tsx')).Editor)

/** Naming the formats makes Apple's pickers convert HEIC, which other browsers cannot read. */
const accept = 'image/jpeg,image/png,image/gif,image/webp,image/svg+xml'

/** Every way of adding an image to a draft: file, camera, screen capture, paste and drop. */
export function ImageButtons({ draftKey }: { draftKey: string }): VNode {
  const t = useStrings(strings)
  const { drafts, clock, touch, toast } = useApp()
  const dragging = useIncomingFiles(addFiles)
  const picker = useRef<HTMLInputElement>(null)
  const camera = useRef<HTMLInputElement>(null)
  const [choosing, setChoosing] = useState(false)
  const [screen, setScreen] = useState<Capture | null>(null)

  const tooMany = (): void => toast(t.tooMany(limits.images), { tone: 'danger' })

  function addFiles(files: File[]): void {
    // Paste and drop get past disabled controls.
    if (drafts.get(draftKey).outgoing) return
    const add = (file: File): boolean =>
      drafts.addImage(draftKey, { id: randomId(), addedAt: clock.now(), raw: file.name }, file)
    if (!files.every(add)) tooMany()
  }
  function pick(input: HTMLInputElement | null): void {
    input?.click()
    setChoosing(false)
  }
  function onPicked({ currentTarget: input }: TargetedEvent<HTMLInputElement>): void {
    addFiles([...(input.files ?? [])])
    input.value = ''
  }
  function capture(): void {
    if (!isSecureContext) toast(t.needsHttps, { tone: 'danger' })
    else if (drafts.get(draftKey).images.length >= limits.images) tooMany()
    else captureScreen().then(setScreen, () => toast(t.notCaptured, { tone: 'danger' }))
  }

  return (
    <>
      <IconButton
        icon={ImagePlus}
        label={t.add}
        onClick={() => (touch.value ? setChoosing(true) : pick(picker.current))}
      />
      {!touch.value && <IconButton icon={ScanLine} label={t.capture} onClick={capture} />}
      <input ref={picker} hidden type="file" accept={accept} multiple onChange={onPicked} />
      {touch.value && (
        <input ref={camera} hidden type="file" accept="image/*" capture="environment" onChange={onPicked} />
      )}
      {choosing && (
        <Dialog title={t.add} onClose={() => setChoosing(false)}>
          <List>
            <Row icon={Images} title={t.choose} onClick={() => pick(picker.current)} />
            <Row icon={Camera} title={t.camera} onClick={() => pick(camera.current)} />
          </List>
        </Dialog>
      )}
      {screen && <Editor draftKey={draftKey} {...screen} selectRegion onClose={() => setScreen(null)} />}
      {dragging && (
        <div class="drop-target">
          <Icon icon={ImagePlus} size={28} />
          {t.drop}
        </div>
      )}
    </>
  )
}
