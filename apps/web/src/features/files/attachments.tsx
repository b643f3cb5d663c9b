import type { Attachment, Question } from '@beckon/contract'
import { isFile } from '@beckon/contract/files'
import type { VNode } from 'preact'
import { lazy } from '../../ui/index.ts'
import { Gallery } from '../images/index.ts'

const Files = lazy(async () => (await import('./files.tsx')).Files)
const Withheld = lazy(async () => (await import('./files.tsx')).Withheld)

type AttachmentsProps = {
  attachments: Attachment[]
  /** The question that they came with, whose answer can comment on their lines. */
  question?: Question
  /** The draft that an annotated image joins. */
  draftKey?: string
  /** Even short files start folded. */
  folded?: boolean
}

export function Attachments({ attachments, question, draftKey, folded }: AttachmentsProps): VNode {
  const [files, images] = [attachments.filter(isFile), attachments.filter((attachment) => !isFile(attachment))]
  const withheld = question?.recipients.length && (question.withheld || attachments.some((one) => one.shared === false))
  return (
    <>
      {images.length > 0 && <Gallery attachments={images} draftKey={draftKey} />}
      {files.length > 0 && <Files files={files} question={question} folded={folded} />}
      {withheld ? <Withheld question={question} /> : null}
    </>
  )
}
