import './drop-target.css'
import { toFileName } from '@beckon/contract/characters'
import { limits } from '@beckon/contract/limits'
import { Camera, ImagePlus, Images, Paperclip, ScanLine } from 'lucide'
import type { TargetedEvent, VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { randomId, useApp, useStrings } from '../../app/index.ts'
import { Dialog, Icon, IconButton, List, lazy, Row } from '../../ui/index.ts'
import type { Picture } from './annotator/paint.ts'
import { strings } from './strings.ts'

export const Editor = lazy(async () => (await import('./editor.tsx')).Editor)

/** Naming the formats makes Apple's pickers convert HEIC, which other browsers cannot read. */
const accept = 'image/jpeg,image/png,image/gif,image/webp,image/svg+xml'

const isPicture = (file: File): boolean => /^image\/(jpeg|png|gif|webp|svg|hei|avif|bmp)/.test(file.type)

/** Every way of adding an image or a file to a draft: picker, camera, screen capture, paste and drop. */
export function ImageButtons({ draftKey }: { draftKey: string }): VNode {
  const t = useStrings(strings)
  const { drafts, clock, touch, toast } = useApp()
  const dragging = useIncomingFiles((files) => addFiles(files, isPicture))
  const picker = useRef<HTMLInputElement>(null)
  const filePicker = useRef<HTMLInputElement>(null)
  const camera = useRef<HTMLInputElement>(null)
  const [choosing, setChoosing] = useState(false)
  const [screen, setScreen] = useState<Capture | null>(null)

  const tooMany = (): void => toast(t.tooMany(limits.images), { tone: 'danger' })

  function addFiles(files: File[], asImage: (file: File) => boolean): void {
    // Paste and drop get past disabled controls.
    if (drafts.get(draftKey).outgoing) return
    for (const file of files) {
      const name = asImage(file) ? undefined : toFileName(file.name)
      const added = { id: randomId(), addedAt: clock.now(), raw: file.name, name }
      if (name && file.size > limits.fileBytes) toast(t.tooLarge(name), { tone: 'danger' })
      else if (!drafts.addImage(draftKey, added, file)) {
        tooMany()
        break
      }
    }
  }
  function pick(input: HTMLInputElement | null): void {
    input?.click()
    setChoosing(false)
  }
  function onPicked({ currentTarget: input }: TargetedEvent<HTMLInputElement>): void {
    addFiles([...(input.files ?? [])], () => input !== filePicker.current)
    input.value = ''
  }
  function capture(): void {
    if (!isSecureContext) toast(t.needsHttps, { tone: 'danger' })
    else if (drafts.get(draftKey).images.length >= limits.images) tooMany()
    else captureScreen().then(setScreen, () => toast(t.notCaptured, { tone: 'danger' }))
  }

  return (
    <>
      {touch.value ? (
        <IconButton icon={Paperclip} label={t.addAny} onClick={() => setChoosing(true)} />
      ) : (
        <>
          <IconButton icon={ImagePlus} label={t.add} onClick={() => pick(picker.current)} />
          <IconButton icon={Paperclip} label={t.chooseFiles} onClick={() => pick(filePicker.current)} />
          <IconButton icon={ScanLine} label={t.capture} onClick={capture} />
        </>
      )}
      <input ref={picker} hidden type="file" accept={accept} multiple onChange={onPicked} />
      <input ref={filePicker} hidden type="file" multiple onChange={onPicked} />
      {touch.value && (
        <input ref={camera} hidden type="file" accept="image/*" capture="environment" onChange={onPicked} />
      )}
      {choosing && (
        <Dialog title={t.addAny} onClose={() => setChoosing(false)}>
          <List>
            <Row icon={Images} title={t.choose} onClick={() => pick(picker.current)} />
            <Row icon={Camera} title={t.camera} onClick={() => pick(camera.current)} />
            <Row icon={Paperclip} title={t.chooseFiles} onClick={() => pick(filePicker.current)} />
          </List>
        </Dialog>
      )}
      {screen && <Editor draftKey={draftKey} {...screen} selectRegion onClose={() => setScreen(null)} />}
      {dragging && (
        <div class="drop-target">
          <Icon icon={Paperclip} size={28} />
          {t.drop}
        </div>
      )}
    </>
  )
}

/** Takes the files that are pasted or dropped anywhere on the page. True while some are being dragged over it. */
function useIncomingFiles(onFiles: (files: File[]) => void): boolean {
  const [dragging, setDragging] = useState(false)
  const latest = useRef(onFiles)
  latest.current = onFiles

  // Before the paint, or a file that is pasted at first sight of the box would be lost.
  useLayoutEffect(() => {
    const stop = new AbortController()
    function listen<Type extends 'paste' | 'dragover' | 'dragleave' | 'drop'>(
      type: Type,
      handle: (event: DocumentEventMap[Type]) => void,
    ): void {
      document.addEventListener(type, handle, { signal: stop.signal })
    }
    function take(event: Event, data: DataTransfer | null): void {
      if (!data?.files.length) return
      event.preventDefault()
      latest.current([...data.files])
    }
    listen('paste', (event) => {
      // Spreadsheets and word processors copy a picture of the text along with the text.
      const isText = ['text/plain', 'text/html'].every((type) => event.clipboardData?.types.includes(type))
      if (!isText) take(event, event.clipboardData)
    })
    listen('dragover', (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return
      event.preventDefault()
      setDragging(true)
    })
    listen('dragleave', (event) => event.relatedTarget || setDragging(false))
    listen('drop', (event) => {
      setDragging(false)
      take(event, event.dataTransfer)
    })
    return () => stop.abort()
  }, [])

  return dragging
}

type Capture = { picture: Picture; source: Blob }

/** One frame of the screen, window or tab that the person picks, or null if they cancel. Sharing stops at once. */
async function captureScreen(): Promise<Capture | null> {
  const stream = await navigator.mediaDevices.getDisplayMedia({ video: true, audio: false }).catch((error: Error) => {
    // A refusal by the operating system has the same name as a cancelled picker, but says "by system".
    if (error.name !== 'NotAllowedError' || /system/i.test(error.message)) throw error
  })
  if (!stream) return null
  try {
    const video = Object.assign(document.createElement('video'), { srcObject: stream, muted: true })
    await video.play()
    // The browser's picker is still fading out in the first frames.
    await new Promise((resolve) => setTimeout(resolve, 300))
    const size = { width: video.videoWidth, height: video.videoHeight }
    const source = Object.assign(document.createElement('canvas'), size)
    source.getContext('2d')?.drawImage(video, 0, 0)
    const bytes = await new Promise<Blob | null>((resolve) => source.toBlob(resolve))
    if (!bytes) throw new Error('The browser cannot encode this image')
    return { picture: { source, ...size }, source: bytes }
  } finally {
    for (const track of stream.getTracks()) track.stop()
  }
}
