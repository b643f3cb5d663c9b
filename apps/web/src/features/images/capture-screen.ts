import type { Picture } from '../annotator/index.ts'

export type Capture = { picture: Picture; source: Blob }

/** One frame of the screen, window or tab that the person picks, or null if they cancel. Sharing stops at once. */
export async function captureScreen(): Promise<Capture | null> {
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
